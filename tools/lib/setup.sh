# shellcheck shell=bash
# Installing and building, for the scripts beside this folder. They run from the checkout's root.

build_packages=(
  g++ cmake ninja-build ccache git libboost-dev libboost-program-options-dev libsqlite3-dev
  libfmt-dev nlohmann-json3-dev libxxhash-dev zlib1g-dev libarchive-dev
)
cmake_options=()

say() { printf '%s\n' "$*" >&2; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the packages that are missing and that this release has. CMake and the tests
# say what is still missing afterwards.
install_packages() {
  local missing=() available=() package
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu; it is assumed to have the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if [[ $(id -u) != 0 ]] && ! command -v sudo >/dev/null; then
    say "Without root or sudo these cannot be installed, so the build may fail: ${missing[*]}"
    return
  fi
  as_root apt-get update -qq || say "The package lists could not be updated; trying the old ones."
  for package in "${missing[@]}"; do
    if apt-cache policy "$package" | grep 'Candidate: [0-9]' >/dev/null; then
      available+=("$package")
    fi
  done
  ((${#available[@]} > 0)) || return 0
  say "Installing ${available[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${available[@]}" >/dev/null
}

install_build_tools() {
  install_packages "${build_packages[@]}" libtomlplusplus-dev
  # Older releases have no toml++ package.
  if command -v apt-get >/dev/null && ! is_installed libtomlplusplus-dev; then
    say "toml++ is not packaged here, so CMake will download it unless it finds a copy."
    cmake_options+=(-DKSWEEP_DOWNLOAD_MISSING=ON)
  fi
}

# Debian 12 has no package of it. Without it, one test is skipped.
install_apptainer() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ksweep-apptainer
  PATH+=:$prefix/bin
  if command -v apptainer >/dev/null; then return; fi
  if ! command -v micromamba >/dev/null; then
    say "Without micromamba, apptainer is not installed."
  elif ! timeout 180 micromamba create -y -q -p "$prefix" -c conda-forge apptainer >&2; then
    say "apptainer could not be installed from conda-forge."
    rm -rf "$prefix"
  fi
}

# make_venv FOLDER PIP ARGUMENT...
make_venv() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet --no-compile --disable-pip-version-check "${@:2}"
}

# NVIDIA's small wheel, without the libraries that it needs: enough to compile the variant that
# calls cuTensorNet, which is left out otherwise.
install_cutensornet_headers() {
  local major prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ksweep-cutensornet
  [[ -z ${CUQUANTUM_ROOT:-} ]] || return 0
  major=$(PATH+=:/usr/local/cuda/bin nvcc --version 2>/dev/null |
    sed -n 's/.*release \([0-9]*\).*/\1/p') || return 0
  prefix+=/cu$major
  if [[ -e $prefix/cuquantum/include/cutensornet.h ]] ||
    make_venv "$prefix/venv" --no-deps --target "$prefix" "cutensornet-cu$major>=2.9,<3"; then
    export CUQUANTUM_ROOT=$prefix/cuquantum
  else
    say "cuTensorNet's headers could not be installed, so its variant is not compiled."
  fi
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  local folder=$1
  shift
  if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    set -- -G Ninja "$@"
  fi
  cmake -S . -B "$folder" --log-level=STATUS "${cmake_options[@]}" "$@" >&2
}

# build FOLDER [--target TARGET...]
build() { cmake --build "$@" --parallel "$(nproc)" >&2; }
