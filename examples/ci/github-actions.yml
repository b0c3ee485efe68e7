# Copy this to .github/workflows/conform.yml, and make `gate` a required check. The runners need conform.
name: conform

on: [push, pull_request]

permissions:
  contents: read

env:
  BACKEND: ./build/libvendor.so
  BASELINE: conform-baseline.yaml

jobs:
  shard:
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      # Fetch your backend here, built once for all shards. To build it in each, give the merge
      # --allow-different-builds.
      # Status 1 means that cases failed, which is for the gate to report.
      - name: Run a shard
        run: |
          conform run --backend "$BACKEND" --baseline "$BASELINE" --shard "$SHARD/$SHARDS" \
            --json "$RUNNER_TEMP/shard-$SHARD.json" || test $? = 1
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conform-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          if-no-files-found: error
          overwrite: true

  gate:
    needs: shard
    # Without this, a failed shard would skip the gate, and a skipped check counts as passed.
    if: always()
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: conform-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Merge the shards
        run: |
          conform report "$RUNNER_TEMP"/shards/*.json --markdown "$GITHUB_STEP_SUMMARY" \
            --json "$RUNNER_TEMP/report/results.json" --junit "$RUNNER_TEMP/report/junit.xml" \
            --html "$RUNNER_TEMP/report/report.html"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conform-report
          path: ${{ runner.temp }}/report
          overwrite: true
      # When a workflow is run again, a shard's file from the earlier attempt can still be there.
      - name: Require every shard's job
        env:
          RESULT: ${{ needs.shard.result }}
        run: test "$RESULT" = success
