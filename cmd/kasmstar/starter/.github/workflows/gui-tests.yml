# Set the repository variable KASMSTAR_IMAGE to an image that holds kasmstar,
# Chromium and your app.
name: GUI tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.KASMSTAR_IMAGE }}
      options: --user root --shm-size 1g
    steps:
      - uses: actions/checkout@v4
      - run: kasmstar check
      - run: kasmstar fmt --check
      - run: kasmstar run tests --out kasmstar-out --build "$GITHUB_SHA"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: kasmstar-report
          path: kasmstar-out
