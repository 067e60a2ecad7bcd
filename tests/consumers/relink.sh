#!/usr/bin/env bash
# Relinks one kind of project that knows nothing of us, beside a toolkit of NVIDIA's real files.
# CMakeLists.txt beside this file sets the environment.
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"

tool=$PREFIX/bin/cublas-lazy
projects=$consumers/unedited
kernels=$SOURCE/tests/kernels/plugin.cu
other_headers=("$KITS"/12.4/nvidia/*/include)
lay_out_toolkit

need() { command -v "$1" >/dev/null || skip "$1 is not installed; tools/test --consumers does that"; }

is_relinked() {
  local program
  for program in "$@"; do
    computes "$program"
    ! ldd "$program" | grep -E 'libcu(blas|blasLt|dart)\.so' || fail "$program needs NVIDIA's libraries"
  done
}

# cmake_project NAME [CMAKE OPTION...]
cmake_project() {
  # shellcheck disable=SC2046  # As users type it.
  configure "unedited/$1" $("$tool" config --cmake) "-DKERNELS=$kernels" --no-warn-unused-cli "${@:2}" &&
    cmake --build build
}

# is_refused MESSAGE COMMAND...
is_refused() {
  ! "${@:2}" >refusal 2>&1 || fail "this was not refused: ${*:2}"
  tr -s ' \n' ' ' <refusal | grep -oF -- "$1" || fail "the refusal says: $(<refusal)"
}

check_cuda_language() {
  cmake_project cuda_language -DCMAKE_CUDA_ARCHITECTURES=75
  is_relinked build/app build/app_separable
  cmake --install build --prefix installed
  ! grep -r cublas_lazy installed/cmake || fail "the project's own package names our files"
}

check_toolkit() {
  # The wheels have no static cuBLAS. With this, a build folder is first made without us.
  ar rc cuda/lib64/libcublas_static.a
  configure unedited/toolkit
  cmake_project toolkit
  is_relinked build/app build/app_static build/app_by_hand
}

check_find_cuda() {
  cmake_project find_cuda
  is_relinked build/app build/app_by_variables
}

check_makefile() {
  need make
  make -f "$projects/Makefile" "EXAMPLE=$example" "LDFLAGS=$("$tool" config --ldflags)" \
    "CFLAGS=-std=c11 -pedantic-errors $("$tool" config --cflags)"
  is_relinked ./app
}

check_meson() {
  need meson
  cp "$projects/meson.build" "$example" .
  LDFLAGS=$("$tool" config --ldflags) CFLAGS=$("$tool" config --cflags) meson setup build
  ninja -C build
  is_relinked build/app
}

check_nvcc() {
  read -ra flags < <("$tool" config --ldflags)
  nvcc -Werror all-warnings -rdc=true "$example" "$kernels" "${flags[@]}" -lcublas -o app 2>said
  [[ ! -s said ]] || fail "nvcc said: $(<said)"
  is_relinked ./app
}

check_json() {
  "$tool" config --json | python3 -c 'import json, sys; print(*json.load(sys.stdin)["ldflags"], sep="\n")' >words
  mapfile -t flags <words
  cc "${cuda_flags[@]}" "$example" "${flags[@]}" "$CUDA_HOME/lib64/libcublas.so" -lcudart_static -o app
  is_relinked ./app
}

check_fortran() {
  need gfortran
  read -ra flags < <("$tool" config --ldflags)
  gfortran -std=f2008 -Wall -Werror -c "$SOURCE/examples/dgemm.f90"
  gfortran dgemm.o "${flags[@]}" -lcublas -lcudart -o app
  is_relinked ./app
}

check_other_major() {
  local word=cublas_lazy_needs_the_headers_of_cuda_13 header
  read -ra flags < <("$tool" config --ldflags)
  for header in cublas_v2.h cublas.h cublasLt.h cuda_runtime.h; do
    echo "#include <$header>" >uses.cpp
    c++ "${cuda_flags[@]}" "${flags[@]}" -fsyntax-only uses.cpp
    is_refused "$word" c++ "${other_headers[@]/#/-I}" "${flags[@]}" -fsyntax-only uses.cpp
  done

  cmake_project no_module "-DHEADERS=$CUDA_HOME/include"
  is_relinked build/app
  is_refused "$word" cmake_project no_module "-DHEADERS=$(IFS=';' && echo "${other_headers[*]}")"

  mkdir -p old/include
  cp "$KITS"/12.4/nvidia/cuda_runtime/include/cuda_runtime_api.h old/include
  rm -r build
  is_refused "is of CUDA 12, and this install has no library" \
    cmake_project find_cuda "-DCUDA_TOOLKIT_ROOT_DIR=$CUDA_HOME" "-DCUDA_TOOLKIT_ROOT_DIR_INTERNAL=$CUDA_HOME" \
    "-DCUDA_TOOLKIT_TARGET_DIR_INTERNAL=$CUDA_HOME" "-DCUDA_TOOLKIT_INCLUDE=$PWD/old/include"
  CUDA_HOME=$PWD/old is_refused "name the major of your headers with --cuda" "$tool" config --ldflags
  is_refused "has libraries only for 13" "$tool" config --ldflags --cuda 12
  read -ra flags < <("$tool" config --ldflags --cuda 12)
  is_refused cublas-lazy-config-failed cc "${cuda_flags[@]}" "$example" "${flags[@]}" "-L$CUDA_HOME/lib64" -lcublas -lcudart
}

"check_$1"
