#!/usr/bin/env bash
# Builds one kind of consumer against an install, and runs it under Wine. CMakeLists.txt beside this
# file sets the environment.
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"

cmake --install "$BUILD" --prefix "$work/prefix" >/dev/null
includes=("${cuda_flags[@]}" -Iprefix/include)
wine=$SOURCE/tests/windows/wine.sh
dll=cublas_lazy_shared_$CUDA_MAJOR.dll

needs_only_windows() {
  ! "$OBJDUMP" -p "$1" | grep 'DLL Name:' | grep -Eiv 'kernel32|msvcrt|shell32' || fail "$1 needs more than Windows has"
}

check_plain_c() {
  "$CC" "${includes[@]}" "$example" -Lprefix/lib -lcublas_lazy -o app.exe
  needs_only_windows app.exe
  computes "$wine" app.exe
  needs_only_windows prefix/bin/cublas-lazy.exe
}

# Our private C++ runtime throws and catches beside the program's, be that static or a DLL.
check_own_exceptions() {
  local runtime
  cp "$("$CXX" -print-file-name=libstdc++-6.dll)" "$("$CXX" -print-file-name=libgcc_s_seh-1.dll)" \
    "$("$CXX" -print-file-name=libwinpthread-1.dll)" .
  cp -r "$consumers/own_spdlog/main.cpp" "$BUILD/dependencies" .
  ${CMAKE_CXX_COMPILER_LAUNCHER:-} "$CXX" -std=c++17 -Idependencies -DFMT_HEADER_ONLY -c main.cpp
  "$CC" "${includes[@]}" -c "$consumers/own_spdlog/bad_call.c"
  for runtime in -shared-libgcc -static; do
    "$CXX" main.o bad_call.o -Lprefix/lib -lcublas_lazy "$runtime" -o app.exe
    CUBLAS_LAZY_BACKEND=cpu "$wine" app.exe >out 2>err
    grep 'own: caught status 7' out || fail "the program's log has: $(cat out)"
    grep '^cublas_lazy: cublasSgemm_v2: a size is negative' err || fail "our log has: $(cat err)"
  done
}

check_shared_exports() {
  needs_only_windows "prefix/bin/$dll"
  "$OBJDUMP" -p "prefix/bin/$dll" | sed -n '/Name Pointer\] Table/,/^$/s/^\t\[ *[0-9]*\].* //p' >exported
  (($(wc -l <exported) > 850)) || fail "too few exports"
  ! grep -Ev '^(cublas|cuda|__cuda)\w+$' exported || fail "these are not entry points"
}

check_find_package() {
  configure find_package --toolchain "$SOURCE/cmake/toolchains/mingw-w64.cmake" \
    "-DCMAKE_FIND_ROOT_PATH=$work/prefix" "-DOWN_RUNTIME=$BUILD/fakes/13.0/bin/cudart64_13.dll"
  cmake --build build
  computes "$wine" build/with_static.exe
  cp "prefix/bin/$dll" build
  computes "$wine" build/with_shared.exe
}

# clang writes the same orders to the linker as MSVC does.
check_autolink() {
  command -v clang >/dev/null || skip "clang is not installed"
  libraries_with() {
    clang --target=x86_64-pc-windows-msvc -ffreestanding "$@" -x c -S -o - prefix/include/cublas_lazy/cublas_lazy.h |
      grep -oP 'DEFAULTLIB:\K[\w.]+' || true
  }
  [[ $(libraries_with) == cublas_lazy.lib ]] || fail "the header asks for: $(libraries_with)"
  [[ $(libraries_with -DCUBLAS_LAZY_LINK_SHARED) == cublas_lazy_shared.lib ]] || fail "not the DLL"
  [[ $(libraries_with -DCUBLAS_LAZY_LINK_BLAS) == cublas_lazy_blas.lib ]] || fail "not cuBLAS alone"
  [[ -z $(libraries_with -DCUBLAS_LAZY_NO_AUTOLINK) ]] || fail "it cannot be turned off"
}

"check_$1"
