# shellcheck shell=bash
# The build under AddressSanitizer and UndefinedBehaviorSanitizer, and its tests. Source common.sh first.

SANITIZED_DIR=$ROOT/build-sanitized

# CTest's tests whose subject is not the C++ code, and pytest's that repeat smaller ones over the whole suite.
TESTS_OF_OTHER_CODE='^(scripts_test|check_gpu_test|cli_bench|cli_ci_recipes|cli_docs|cli_packages|cli_report_(page|navigation))$'
WHOLE_SUITE_TESTS='test_stock_suite_catches or test_full_tier_at_both_wave_sizes'
WHOLE_SUITE_TESTS+=' or test_a_planted_fault_is_named or test_the_derived_suite_explains or test_other_seeds_give'
WHOLE_SUITE_TESTS+=' or test_the_derived_suite_catches or test_each_missing_check_fails'
WHOLE_SUITE_TESTS+=' or test_the_later_stock_cases or test_the_stock_suite_selects or test_a_sample_of_the_var'

# build_sanitized [CMAKE_OPTION...]
# shellcheck disable=SC2120
# Only the vendors' compilers can build the GPU backends, and they have no such sanitizers.
build_sanitized() {
  install_toolchain "$@"
  offer_packages "${TEST_PACKAGES[@]}" "${SANITIZER_PACKAGES[@]}"
  quietly configure "$SANITIZED_DIR" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCONFORM_SANITIZE=ON -DCONFORM_BUILD_TESTS=ON -DCONFORM_CUDA=OFF -DCONFORM_HIP=OFF "$@" ||
    die "CMake could not configure the sanitized build"
  build "$SANITIZED_DIR" || die "the sanitized build failed"
}

# test_sanitized [CTEST_OPTION...]
# Reports go to files, since a test that expects a worker to die would pass over one.
test_sanitized() {
  local reports=$SANITIZED_DIR/sanitizer-reports status=0 common
  rm -rf -- "$reports"
  mkdir -p "$reports"
  # Tests make workers die of signals on purpose, and expect to be told which.
  common="log_path='$reports/report':handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1"
  ASAN_OPTIONS=$common:malloc_context_size=8 UBSAN_OPTIONS=$common:print_stacktrace=1 CONFORM_SANITIZED=1 \
    CONFORM_TEST_PYTHON='' CONFORM_TEST_LIBRARIES='' PYTEST_ADDOPTS="-k 'not ($WHOLE_SUITE_TESTS)'" \
    ctest --test-dir "$SANITIZED_DIR" --parallel "$(test_jobs)" --output-on-failure --no-tests=error \
    --exclude-regex "$TESTS_OF_OTHER_CODE" "$@" || status=$?
  require_no_reports "$reports" || status=1
  return "$status"
}

# The runtime also writes warnings there, as when an exception leaves one of the executor's fibers.
require_no_reports() {
  local found
  mapfile -t found < <(grep -rlE 'ERROR: \w+Sanitizer|runtime error:' "$1")
  ((${#found[@]} > 0)) || return 0
  head -n 40 -v -- "${found[@]:0:10}" >&2
  say "the sanitizers made ${#found[@]} report(s), in $1"
  return 1
}
