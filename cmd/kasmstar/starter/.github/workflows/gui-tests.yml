name: GUI tests

on: [push, pull_request]

permissions:
  contents: read

env:
  # The folder that has kasmstar.yaml, from the top of the repository.
  PROJECT_DIR: "."

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Debian has Chromium as an ordinary package. On Ubuntu it is a snap.
    container:
      image: debian:bookworm
      options: --init --shm-size 1g
    steps:
      # Add your app's packages here. by.ocr needs tesseract-ocr, and --video needs ffmpeg.
      - name: Install a browser and a desktop
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
            git ca-certificates chromium xvfb dbus at-spi2-core openbox fonts-dejavu-core adwaita-icon-theme
      - uses: actions/checkout@v7
      # To upgrade: gzip -c "$(command -v kasmstar)" >.github/kasmstar.gz
      - name: Install kasmstar
        working-directory: ${{ env.PROJECT_DIR }}
        run: |
          gunzip -c .github/kasmstar.gz >/usr/local/bin/kasmstar
          chmod +x /usr/local/bin/kasmstar
          kasmstar version
      - name: Check the scenarios
        working-directory: ${{ env.PROJECT_DIR }}
        run: |
          kasmstar check
          kasmstar fmt --check
      - name: Run the tests
        working-directory: ${{ env.PROJECT_DIR }}
        run: kasmstar run tests --out kasmstar-out --build "$GITHUB_SHA"
      # The artifact has report.html and junit.xml.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: kasmstar-report
          path: ${{ env.PROJECT_DIR }}/kasmstar-out
          overwrite: true
