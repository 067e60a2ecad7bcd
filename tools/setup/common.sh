# shellcheck shell=bash
# Set-up shared by the scripts in tools/. Progress goes to stderr, so stdout carries only results.

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export CUBLAS_LAZY_CACHE=${CUBLAS_LAZY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cublas_lazy}
python_env=$CUBLAS_LAZY_CACHE/python

say() { printf '== %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "No apt-get here. If a later step fails, install this system's equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to install: ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with apt-get: ${missing[*]}"
  [[ ${has_package_lists:-} ]] || "${as_root[@]}" apt-get -qq update >&2
  has_package_lists=yes
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  need_packages g++ binutils cmake ninja-build libspdlog-dev libfmt-dev libcli11-dev \
    nlohmann-json3-dev
}

use_ccache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  # So that a clone in another folder, as in CI, finds the same objects.
  export CCACHE_BASEDIR=$source_root CCACHE_NOHASHDIR=1
}

need_python() {
  "$python_env/bin/python" -m pip --version >/dev/null 2>&1 && return
  python3 -c 'import ensurepip, venv' 2>/dev/null ||
    need_packages python3 python3-venv ca-certificates
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || fail "Python 3.10 or newer is needed"
  say "Creating a Python environment in $python_env"
  python3 -m venv --clear "$python_env" >&2
}

# For the generator, the linters, the wheel and their tests.
need_python_packages() {
  need_python
  local wanted=$source_root/tools/setup/requirements.txt
  cmp -s "$wanted" "$python_env/requirements.txt" && return
  say "Installing with pip into $python_env: $(xargs <"$wanted")"
  "$python_env/bin/python" -m pip install --quiet -r "$wanted" >&2
  cp "$wanted" "$python_env/requirements.txt"
}

# need_python_package MODULE [PACKAGE]: for one that only a single script needs.
need_python_package() {
  need_python
  run_python -c "import $1" 2>/dev/null && return
  say "Installing with pip into $python_env: ${2:-$1}"
  run_python -m pip install --quiet "${2:-$1}" >&2
}

run_python() {
  PYTHONPATH=$source_root/tools PIP_DISABLE_PIP_VERSION_CHECK=1 "$python_env/bin/python" "$@"
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }
