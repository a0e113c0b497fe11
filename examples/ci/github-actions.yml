# Runs the tests in four shards, and merges their reports. Use it in place of the workflow that `kasmstar init` wrote.
# It expects kasmstar.yaml and .github/kasmstar.gz at the top of the repository, and at least four scenarios.
name: GUI tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  # Every shard must divide the scenarios by the same durations, so they are fetched once.
  durations:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: durations.json
          key: kasmstar-durations-${{ github.run_id }}
          restore-keys: kasmstar-durations-
      - name: Start with none on the first run
        run: |
          test -f durations.json || echo '{"schema": "nix-testbench-report/1"}' > durations.json
      - uses: actions/upload-artifact@v7
        with:
          name: durations
          path: durations.json
          overwrite: true

  shard:
    needs: durations
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: debian:bookworm
      options: --init --shm-size 1g
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      # Add your app's packages here.
      - name: Install a browser and a desktop
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
            git ca-certificates chromium xvfb dbus at-spi2-core openbox fonts-dejavu-core adwaita-icon-theme
      - uses: actions/checkout@v7
      - name: Install kasmstar
        run: |
          gunzip -c .github/kasmstar.gz >/usr/local/bin/kasmstar
          chmod +x /usr/local/bin/kasmstar
      - uses: actions/download-artifact@v8
        with:
          name: durations
      # The annotations and the job summary are left to the merge, which has them all.
      - name: Run this shard
        run: >-
          GITHUB_ACTIONS=false kasmstar run tests --out kasmstar-out
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --durations durations.json
          --jobs 2 --retries 1 --build "$GITHUB_SHA"
          --build-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: kasmstar-out
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: kasmstar-shards
      - name: Merge the shards
        run: |
          gunzip -c .github/kasmstar.gz >"$RUNNER_TEMP/kasmstar"
          chmod +x "$RUNNER_TEMP/kasmstar"
          "$RUNNER_TEMP/kasmstar" merge kasmstar-shards/* --out kasmstar-out
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: kasmstar-report
          path: kasmstar-out
          overwrite: true

  # Only a run that passed updates the durations.
  keep-durations:
    needs: merge
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: kasmstar-report
      - run: mv summary.json durations.json
      - uses: actions/cache/save@v5
        with:
          path: durations.json
          key: kasmstar-durations-${{ github.run_id }}-${{ github.run_attempt }}
