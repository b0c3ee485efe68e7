# shellcheck shell=bash
# What the scripts share: installing packages, and building. All of it prints to stderr alone.

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
BUILD_DIR=$ROOT/build
# ccache then preprocesses a new file once and not twice, and build folders share their objects.
export CCACHE_DEPEND=1 CCACHE_BASEDIR=$ROOT
# Python gives the wheel's build a locale where there is none, which would make it share nothing.
export CCACHE_SLOPPINESS=locale

# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/install.sh
source "$ROOT/scripts/lib/install.sh"

say() { printf 'conform: %s\n' "$*" >&2; }

# Status 4 is conform's own for a failure that says nothing about the backend under test.
die() {
  say "$@"
  exit 4
}

have() { command -v "$1" >/dev/null; }

# Runs a command, and shows the end of its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  tail -n 60 <<<"$output" >&2
  return 1
}

# Sets CONFORM_TEST_PYTHON to an interpreter that has PyTorch, if one can be had.
choose_test_python() {
  local own=${CONFORM_PYTHON:-python3} prefix
  if [[ -n ${CONFORM_TEST_PYTHON:-} ]]; then
    return
  elif have micromamba; then
    prefix=$(conda_environment "${TORCH_PACKAGES[@]}") || exit
    export CONFORM_TEST_PYTHON=$prefix/bin/python
  elif "$own" -c 'import ml_dtypes, torch' 2>/dev/null; then
    CONFORM_TEST_PYTHON=$(command -v "$own")
    export CONFORM_TEST_PYTHON
  fi
}

# Sets CONFORM_TEST_LIBRARIES to a prefix that has the other libraries under test, if one can be had.
choose_test_libraries() {
  [[ -z ${CONFORM_TEST_LIBRARIES:-} ]] && have micromamba || return 0
  CONFORM_TEST_LIBRARIES=$(conda_environment "${LIBRARY_PACKAGES[@]}") || exit
  export CONFORM_TEST_LIBRARIES
}

use_python_linters() {
  if ! (have ruff && have mypy) && have micromamba; then use_conda_packages "${PYTHON_LINT_PACKAGES[@]}"; fi
}

# cached_option DIR NAME prints the value that a build folder was configured with, if any.
cached_option() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null || true; }

has_build_files() {
  [[ -f $1/build.ninja || -f $1/Makefile ]] && [[ $(cached_option "$1" CMAKE_HOME_DIRECTORY) -ef $ROOT ]]
}

# configure DIR [CMAKE_OPTION...]
configure() {
  local dir=$1 first=()
  shift
  # CMake refuses a cache that was made before the checkout moved, and a first try that failed would keep its compiler.
  if ! has_build_files "$dir"; then
    rm -rf -- "$dir/CMakeCache.txt" "$dir/CMakeFiles"
    first=(-DCONFORM_GPUS=PRESENT)
    ! have ninja || first+=(-G Ninja)
  fi
  cmake -S "$ROOT" -B "$dir" "${first[@]}" "$@" >&2
}

build_jobs() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$("$ROOT/scripts/jobs")}"; }
test_jobs() { echo "${CTEST_PARALLEL_LEVEL:-$("$ROOT/scripts/jobs")}"; }

# build DIR [CMAKE_BUILD_OPTION...]
# Huge pages spare the compiler a tenth of its time.
build() { GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1} cmake --build "$1" --parallel "$(build_jobs)" "${@:2}" >&2; }
