# shellcheck shell=bash
# Installing packages from apt and conda-forge. common.sh sources this.

has_apt() { have apt-get && have dpkg-query; }

# Prints those of the packages that are not installed.
missing_packages() {
  local installed='' package
  ! has_apt || installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* ]] || echo "$package"
  done
}

apt_install() {
  local as_root=()
  [[ $(id -u) == 0 ]] || as_root=(sudo)
  has_apt && have "${as_root[0]:-apt-get}" || return
  say "installing with ${as_root[*]:+sudo }apt-get: $*"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the packages may come from another.
  quietly "${apt[@]}" update || say "apt-get update failed; trying the package lists as they are"
  quietly "${apt[@]}" install --yes --no-install-recommends "$@"
}

# For packages without which the script cannot go on.
install_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  if ! has_apt; then
    say "there is no apt here, so nothing is installed. This needs your system's equivalents of: $*"
  elif ((${#missing[@]} > 0)); then
    apt_install "${missing[@]}" || die "packages are missing. As root, run: apt-get install ${missing[*]}"
  fi
}

# A password is worth asking for only at a terminal, and of an administrator.
may_install() {
  [[ $(id -u) == 0 ]] || sudo -n true 2>/dev/null || [[ -t 0 && " $(id -nG) " =~ \ (admin|sudo|wheel)\  ]]
}

# For packages that the script can do without. Under a conda compiler it leaves the system alone.
offer_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) && has_apt && [[ ! -x ${CONDA_PREFIX:-/nonexistent}/bin/c++ ]] || return 0
  { may_install && apt_install "${missing[@]}"; } || say "going on without ${missing[*]}"
}

# Whether CMake, with these options, finds all that the program and its simulator need, wherever it came from.
# Success is remembered for as long as the list of packages stays the same.
is_toolchain_complete() {
  local stamp=$BUILD_DIR/complete-toolchain probe=$BUILD_DIR/toolchain-probe status=0
  local key=${BUILD_PACKAGES[*]}
  [[ ! -f $stamp || $(<"$stamp") != "$key" ]] || return 0
  (configure "$probe" "$@" -DCONFORM_{CUDA,HIP}=OFF) &>/dev/null && [[ ! -f $probe/lib/conform/backends/sim.skipped ]] ||
    status=1
  rm -rf -- "$probe"
  ((status == 0)) && echo "$key" >"$stamp"
}

# install_toolchain [CMAKE_OPTION...] installs what the build needs, unless the machine has it in some other way.
install_toolchain() {
  local missing optional
  mapfile -t missing < <(missing_packages "${BUILD_PACKAGES[@]}")
  if ((${#missing[@]} == 0)) || is_toolchain_complete "$@"; then return 0; fi
  local advice="Without root, make and activate the conda environment of $ROOT/environment.yml"
  if ! has_apt; then
    say "there is no apt here, so nothing is installed. The build needs your system's equivalents of: ${missing[*]}"
    say "$advice"
    return 0
  fi
  mapfile -t optional < <(missing_packages "${FASTER_BUILD_PACKAGES[@]}")
  apt_install "${missing[@]}" "${optional[@]}" && return
  say "packages are missing. As root, run: apt-get install ${missing[*]}"
  die "$advice"
}

# Prints the folder of a cached environment of conda-forge packages, which is made on first use.
# It is named $ENVIRONMENT_NAME, or else after the packages.
conda_environment() {
  local prefix
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/conform/${ENVIRONMENT_NAME:-$(IFS=-; echo "$*")}
  if [[ ! -f $prefix/.complete ]]; then
    have micromamba || die "this needs $*. Install them, or put micromamba on PATH to have them fetched from conda-forge"
    say "installing with micromamba into $prefix: $*"
    rm -rf -- "$prefix"
    quietly micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
      die "micromamba could not install: $*"
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

use_conda_packages() {
  local prefix
  prefix=$(conda_environment "$@") || exit
  # Last, so that its Python does not hide the system's.
  PATH=$PATH:$prefix/bin
}
