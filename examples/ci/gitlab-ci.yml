# Copy this into .gitlab-ci.yml, or include it from there. The runners, or their image, need conform.
conform-shard:
  stage: test
  parallel: 4
  variables:
    BACKEND: ./build/libvendor.so
    BASELINE: conform-baseline.yaml
  script:
    - rm -rf conform-shards
    # Fetch your backend here, built once for all shards. To build it in each, give the merge
    # --allow-different-builds.
    # Status 1 means that cases failed, which is for the gate to report.
    - >-
      conform run --backend "$BACKEND" --baseline "$BASELINE" --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL"
      --json "conform-shards/${CI_NODE_INDEX:-1}.json" || test $? = 1
  artifacts:
    when: always
    paths: [conform-shards/]

conform-gate:
  stage: test
  needs: [conform-shard]
  when: always
  script:
    - rm -rf conform-report
    - >-
      conform report conform-shards/*.json --json conform-report/results.json
      --junit conform-report/junit.xml --html conform-report/report.html
  artifacts:
    when: always
    paths: [conform-report/]
    reports:
      junit: conform-report/junit.xml
