# Shared by the run scripts: installs what is missing, and builds. It writes to standard error
# alone, so that standard output is the program's.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
example_packages=(g++ make cmake libeigen3-dev libcsv-dev zlib1g-dev libcli11-dev nlohmann-json3-dev
  libprotozero-dev)
test_packages=("${example_packages[@]}" catch2 locales)
wanted=()

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS" >&2; }

# need PACKAGE...: by their Debian names.
need() {
  wanted+=("$@")
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Please run this as root, and then try again: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
  rm -f "$build/configured"  # so that CMake finds what is new
}

# configure NAME=VALUE...: does nothing if the build folder has these settings already.
configure() {
  local setting stale=
  for setting in "$@"; do
    grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "$build/CMakeCache.txt" || stale=1
  done
  [[ $stale || ! -e $build/configured ]] || return 0
  rm -f "$build/configured"
  if ! cmake -S "$root" -B "$build" --log-level=NOTICE "${@/#/-D}" >&2; then
    echo "This needs a C++20 compiler and your system's packages for: ${wanted[*]}" >&2
    exit 1
  fi
  touch "$build/configured"
}

# compile TARGET...
compile() {
  cmake --build "$build" --parallel "$jobs" --target "$@" 2>&1 </dev/null |
    { grep --line-buffered -v 'Built target' || true; } >&2
}

# need_peers: LightGBM and XGBoost in $peers, where they can be had.
need_peers() {
  peers=${SPINNEY_PEERS:-$build/peers}
  [[ ! -d $peers ]] || return 0
  local conda packages=('liblightgbm=4.7.*=cpu*' 'libxgboost=3.4.*=cpu*')
  if conda=$(type -P micromamba mamba conda | head -n 1) || [[ $conda ]]; then
    echo "Installing from conda-forge into $peers: ${packages[*]}" >&2
    "$conda" create -q -y -p "$peers" -c conda-forge "${packages[@]}" >&2
    rm -f "$build/configured"
  else
    echo "To compare with LightGBM 4.7 and XGBoost 3.4, install micromamba, or set SPINNEY_PEERS" \
      "to a prefix that has their C libraries. Debian's XGBoost is too old." >&2
  fi
}

# need_python: in $python, an environment for the Python package and for the checks against peers.
need_python() {
  python=${SPINNEY_PYTHON:-$build/python}
  [[ -d $python/conda-meta || ! -x $python/bin/python ]] || return 0  # not conda's, so left as it is
  local command=create package name missing=
  local packages=(python=3.12 'lightgbm=4.7.*=cpu*' 'py-xgboost=3.4.*=cpu*' onnx onnxruntime pandas
    polars pyarrow scikit-learn nanobind scikit-build-core pip pytest mypy ruff tqdm
    matplotlib-base shap)
  for package in "${packages[@]}"; do
    name=${package%%=*}
    compgen -G "$python/conda-meta/$name-[0-9]*" >/dev/null || missing=1
  done
  [[ $missing ]] || return 0
  [[ ! -d $python/conda-meta ]] || command=install
  echo "Installing from conda-forge into $python: ${packages[*]}" >&2
  micromamba "$command" -q -y -p "$python" -c conda-forge "${packages[@]}" >&2
}
