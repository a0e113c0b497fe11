# Copy to .github/workflows/. The repository variable KASMSTAR_IMAGE names an image
# built from the Dockerfile beside this file, with your app in it.
name: GUI tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  # Every shard must divide the scenarios by the same durations, so they are fetched once.
  durations:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: durations.json
          key: kasmstar-durations-${{ github.run_id }}
          restore-keys: kasmstar-durations-
      - name: Start with none on the first run
        run: |
          test -f durations.json || echo '{"schema": "nix-testbench-report/1"}' > durations.json
      - uses: actions/upload-artifact@v4
        with:
          name: durations
          path: durations.json
          overwrite: true

  shard:
    needs: durations
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.KASMSTAR_IMAGE }}
      options: --user root --shm-size 1g
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: durations
      # The annotations and the job summary are left to the merge, which has them all.
      - name: Run this shard
        run: >-
          GITHUB_ACTIONS=false kasmstar run tests --out out
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --durations durations.json
          --jobs 2 --retries 1 --build "$GITHUB_SHA"
          --build-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: out
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.KASMSTAR_IMAGE }}
      options: --user root
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: kasmstar merge shards/* --out out
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: kasmstar-report
          path: out
          overwrite: true

  # Outside the container, as a cache is restored only where it is compressed in the same way.
  keep-durations:
    needs: merge
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kasmstar-report
      - run: mv summary.json durations.json
      - uses: actions/cache/save@v4
        with:
          path: durations.json
          key: kasmstar-durations-${{ github.run_id }}-${{ github.run_attempt }}
