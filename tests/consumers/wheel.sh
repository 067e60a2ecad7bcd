#!/usr/bin/env bash
# Installs with pip in each way, as a user would. `tools/test --packages` sets the environment.
#
#   wheel.sh WHEEL
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"
# shellcheck source=tests/commands/slurm.sh
source "$SOURCE/tests/commands/slurm.sh"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT

unset CUBLAS_LAZY_PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 TMPDIR=$work
gemm=$SOURCE/examples/gemm.py

# Runs a command with nothing on PATH but the environment.
in_environment() { PATH=$environment/bin "$@"; }

new_environment() {
  environment="$work/$1"
  python3 -m venv "$environment"
}

serves_every_major() {
  local major
  CUBLAS_LAZY_BACKEND=cpu in_environment cublas-lazy gemm --size 100
  CUBLAS_LAZY_BACKEND=cpu in_environment cublas-lazy doctor | grep 'headers of CUDA 13' || fail "the command is not the newest"
  for major in 11 12 13; do
    computes in_environment cublas-lazy run -- python "$gemm" "$major"
    computes in_environment python -c "import cublas_lazy, runpy; cublas_lazy.preload($major); runpy.run_path('$gemm')" "$major"
  done
  # With no setting, and all in one process.
  local loads='import ctypes; [ctypes.CDLL(f"libcublas.so.{major}").cublasSgemm_v2 for major in (11, 12, 13)]'
  in_environment cublas-lazy run -- python -c "$loads"
  in_environment python -c "import cublas_lazy; [*map(cublas_lazy.preload, (11, 12, 13))]; $loads"
}

ask_module() { in_environment python -c "import cublas_lazy; print(cublas_lazy.$1)"; }

echo "== The wheel, with no compiler at hand"
wc --bytes "$1"
(($(wc --bytes <"$1") <= 25000000)) || fail "the wheel is over 25 MB"
[[ $1 == *-py3-none-*manylinux2014_* ]] || fail "it is not for every Python on manylinux2014"
new_environment "from wheel"
in_environment pip install --quiet --no-index "$1"
serves_every_major
package=$(dirname "$(ask_module 'get_include()')")
! grep -rlF -e "$SOURCE/" -e "$KITS/" "$package" || fail "these name folders of the machine that built them"
[[ -s $package/share/doc/cublas_lazy/licences/spdlog.txt ]] || fail "it has no licences"

echo "== The libraries of each major"
for kit in 11.8 12.4 13.0; do
  major=${kit%.*} headers=("$KITS/$kit"/nvidia/*/include)
  folder=$(ask_module "get_library_dir($major)")
  for name in cublas_lazy cublas_lazy_shared; do
    cc "${headers[@]/#/-I}" "$example" "-L$folder" "-Wl,-rpath,$folder" "-l$name" -ldl -lpthread -lm -o "$name"
    computes "./$name"
  done
  needs_only_glibc cublas_lazy
  rm -rf build
  configure find_package "-Dcublas_lazy_DIR=$(ask_module "get_cmake_dir($major)")" \
    "-DCUBLAS_LAZY_CUDA_INCLUDE=$(IFS=';' && echo "${headers[*]}")" \
    "-DOWN_RUNTIME=$(echo "$KITS/$kit"/nvidia/*/lib/libcudart.so.*)" --log-level=WARNING
  cmake --build build
  computes build/with_static
  computes build/with_shared
  flags=()
  # The environment's name has a space.
  eval "flags=($(in_environment cublas-lazy config --ldflags --cuda "$major"))"
  cc "${headers[@]/#/-I}" "$example" "${flags[@]}" -lcublas -lcudart -o relinked
  computes ./relinked
done
cc "-I$(ask_module 'get_include()')" -fsyntax-only -x c - <<<'#include <cublas_lazy/cublas_lazy.h>'

echo "== The kernels, which the binaries share"
for program in ./cublas_lazy ./cublas_lazy_shared; do
  LD_LIBRARY_PATH=$EMULATOR CUBLAS_LAZY_BACKEND=builtin "$program"
done
LD_LIBRARY_PATH=$EMULATOR CUBLAS_LAZY_BACKEND=builtin in_environment cublas-lazy gemm --size 40 --repeat 1
LD_LIBRARY_PATH=$EMULATOR CUBLAS_LAZY_BACKEND=builtin in_environment cublas-lazy run -- python "$gemm" 11

echo "== enable, and uninstalling without disable"
in_environment python "$SOURCE/tests/benchmarks/python_start.py"
in_environment cublas-lazy enable
computes in_environment python "$gemm" 11
in_environment pip uninstall --quiet --yes cublas-lazy
[[ $(in_environment python -c 'import ctypes; print("fine")' 2>&1) == fine ]] || fail "Python is not as it was"

# The tree as it stands, whether or not that is committed.
mkdir checkout
tar --create --directory "$SOURCE" --exclude-vcs --exclude-vcs-ignores --exclude './build*' . | tar --extract --directory checkout
cp "$SOURCE/.gitignore" checkout
git -C checkout init --quiet
git -C checkout add .
git -C checkout -c user.name=test -c user.email=test@localhost commit --quiet --message test

echo "== pip names the system packages that are missing"
new_environment from_git
! SKBUILD_CMAKE_DEFINE="CMAKE_CXX_COMPILER=NOTFOUND;CMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF" \
  "$environment/bin/pip" install ./checkout >refusal 2>&1 || fail "it was installed"
grep 'apt-get install g++ libspdlog-dev libcli11-dev nlohmann-json3-dev' refusal || fail "pip said: $(<refusal)"
rm -r checkout/build

# As tools/package builds, so that the compiler cache has every object.
export CUBLAS_LAZY_TOOLCHAIN=$KITS/glibc-2.17
export SKBUILD_CMAKE_DEFINE="CMAKE_TOOLCHAIN_FILE=$SOURCE/cmake/toolchains/glibc-2.17.cmake;CUBLAS_LAZY_WERROR=ON"

echo "== From a git URL"
"$environment/bin/pip" install --quiet "git+file://$work/checkout"
serves_every_major

echo "== The README's first screen"
lay_out_toolkit
start_slurm
awk '/^## /{exit} /^```/{inside = /sh$/; next} inside' checkout/README.md >first_screen.sh
(cd checkout && PIP_QUIET=1 bash -exo pipefail ../first_screen.sh) </dev/null | tee said
(($(grep -c ': 0 of .* wrong' said) == 3)) || fail "its three programs did not all compute"
computes checkout/build/unedited/sgemm
needs_only_glibc checkout/build/unedited/sgemm
needs_only_glibc checkout/build/sgemm
