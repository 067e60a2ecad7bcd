#!/usr/bin/env bash
# Builds and runs one kind of consumer. CMakeLists.txt beside this file sets the environment.
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"

archive=("$LIBDIR/libcublas_lazy.a" -ldl -lpthread -lm)
includes=("${cuda_flags[@]}" "-I$PREFIX/include")

build_from_source() {
  configure "$1" "-DCUBLAS_LAZY_CUDA_INCLUDE=${CUDA_INCLUDE//:/;}" "${@:2}"
  cmake --build build --target app
  computes build/app
  needs_only_glibc build/app
}

check_plain_c() {
  "$CC" "${includes[@]}" "$example" "${archive[@]}" -rdynamic -o app
  computes ./app
  needs_only_glibc app
  exports_only app main
  ! nm --extern-only --defined-only --format=just-symbols "${archive[0]}" | grep -Ev '^(cublas|cuda|__cuda|$)' ||
    fail "the archive has global symbols that are not entry points"
}

check_one_flag() {
  "$CC" -x c - -o empty <<<'void* dlopen(); int main(void) { return !dlopen(0, 1); }' 2>/dev/null ||
    skip "this glibc needs -ldl"
  "$CC" "${includes[@]}" "$example" "-L$LIBDIR" -lcublas_lazy -o app
  computes ./app
}

check_size() {
  [[ $BUILD_TYPE == Release ]] || skip "this is not a release build"
  "$CC" "${includes[@]}" -O2 -s "$example" "${archive[@]}" -o app
  wc --bytes app
  (($(wc --bytes <app) <= 5900000)) || fail "a stripped program is over 5.9 MB, a hundredth of cuBLAS"
}

check_plugin() {
  "$CC" "${includes[@]}" -shared -fPIC "$SOURCE/tests/programs/plugin.c" "${archive[@]}" -Wl,--no-undefined -o plugin.so
  needs_only_glibc plugin.so
  exports_only plugin.so plugin_cublas_path
}

check_own_spdlog() {
  local runtime
  cp "$consumers/own_spdlog/main.cpp" .
  ${CMAKE_CXX_COMPILER_LAUNCHER:-} "$CXX" -std=c++17 -DFMT_HEADER_ONLY -c main.cpp
  "$CC" "${cuda_flags[@]}" -c "$consumers/own_spdlog/bad_call.c"
  for runtime in -shared-libgcc "-static-libstdc++"; do
    "$CXX" main.o bad_call.o "${archive[@]}" "$runtime" -o app
    CUBLAS_LAZY_BACKEND=cpu ./app >out 2>err
    [[ $(cat out) == "own: caught status 7" ]] || fail "the program's log has: $(cat out)"
    grep '^cublas_lazy: cublasSgemm_v2: a size is negative' err || fail "our log has: $(cat err)"
  done
}

check_leftover_cudart() {
  local cudart=("-L$FAKES/13.0/lib64" -lcudart "-Wl,-rpath,$FAKES/13.0/lib64")
  "$CC" "${includes[@]}" "$example" "${archive[@]}" -Wl,--as-needed "${cudart[@]}" -o after
  computes ./after
  needs_only_glibc after
  "$CC" "${includes[@]}" "$example" -Wl,--no-as-needed "${cudart[@]}" "${archive[@]}" -o before
  computes ./before
  needs before | grep libcudart || fail "the README says that this can tie a program to libcudart"
}

check_shared_exports() {
  local library=$LIBDIR/libcublas_lazy_shared.so
  needs_only_glibc "$library"
  readelf --dynamic "$library" | grep -F "[libcublas_lazy_shared.so.$CUDA_MAJOR]" || fail "wrong soname"
  ! exports "$library" | grep -Ev "^((cublas|cuda|__cuda)\w+@@)?CUBLAS_LAZY_$CUDA_MAJOR\$" ||
    fail "symbols are exported outside our version node"
}

# A second opinion on the generator: the preprocessor says what is declared, and nm what is exported.
check_every_entry_point() {
  local libraries header
  shopt -s nullglob
  libraries=("${cuda_folders[@]/%//../lib}")
  mapfile -t libraries < <(find -L "${libraries[@]}" -maxdepth 1 -regex '.*/libcu\(blas\|blasLt\|dart\)\.so\..*' 2>/dev/null)
  ((${#libraries[@]} >= 3)) || skip "NVIDIA's libraries are not beside these headers"
  nm --dynamic --defined-only --format=just-symbols "${libraries[@]}" | sed 's/@.*//' | sort -u >exported
  for header in cublas.h cublas_v2.h cublasXt.h cublasLt.h cuda_runtime_api.h cuda_{gl,egl,vdpau}_interop.h; do
    for twins in -U -D; do
      "$CXX" -E -P -x c++ "${includes[@]}" "-I$SOURCE/src/core/graphics_types" -include GL/gl.h \
        "${twins}CUDA_API_PER_THREAD_DEFAULT_STREAM" -include "$header" /dev/null
    done
  done | grep -oE '\bcu(blas|da)[A-Z]\w+ *\(' | tr -d ' (' | sort -u >declared
  nm --extern-only --defined-only --format=just-symbols "${archive[0]}" | sort -u >ours
  comm -12 exported declared >wanted
  echo "$(wc -l <wanted) functions are declared and exported"
  (($(wc -l <wanted) > 850)) || fail "too few to be right"
  ! comm -23 wanted ours | grep . || fail "these have no entry point"
}

check_pkg_config() {
  local name flags
  cp -r "$PREFIX" moved
  for name in cublas_lazy cublas_lazy_shared; do
    read -ra flags < <(PKG_CONFIG_PATH=moved${LIBDIR#"$PREFIX"}/pkgconfig pkg-config --cflags --libs "$name")
    "$CC" "$example" "${flags[@]}" -o app
    LD_LIBRARY_PATH=$LIBDIR computes ./app
  done
}

check_find_package() {
  cp -r "$PREFIX" moved
  configure find_package "-DCMAKE_PREFIX_PATH=$work/moved" "-DOWN_RUNTIME=$FAKES/13.0/lib64/libcudart.so"
  cmake --build build
  computes build/with_static
  computes build/with_shared
  needs_only_glibc build/with_static
  nm --undefined-only build/with_blas | grep cudaMalloc || fail "the runtime is not the program's own"
}

check_other_major() {
  local other=$KITS/$((CUDA_MAJOR == 11 ? 12 : 11)).$((CUDA_MAJOR == 11 ? 4 : 8))
  [[ -d $other ]] || skip "the real kits are not fetched"
  ! configure find_package "-DCMAKE_PREFIX_PATH=$PREFIX" \
    "-DCUBLAS_LAZY_CUDA_INCLUDE=$(printf '%s;' "$other"/nvidia/*/include)" >log 2>&1 ||
    fail "the package accepted headers of another major"
  tr -s '\n ' ' ' <log | grep "built for the headers of CUDA $CUDA_MAJOR" || fail "$(cat log)"
}

# The same source as C and as C++, and one that uses the legacy API.
check_compat() {
  local strict=(-Wall -Wextra -Werror "${cuda_folders[@]/#/-isystem}" "-I$PREFIX/include" -include cublas_lazy/compat.h)
  local language
  for language in c c++; do
    "$CC" "${strict[@]}" -x "$language" "$consumers/newer_source.c" -x none "${archive[@]}" -o app
    [[ $(CUBLAS_LAZY_BACKEND=cpu ./app) == "success: 42" ]] || fail "as $language it printed something else"
  done
  "$CC" "${strict[@]}" "$SOURCE/tests/programs/legacy.c" "${archive[@]}" -o legacy
}

check_compat_on_11_2() {
  local headers=$KITS/11.2-headers/include
  [[ -d $headers ]] || skip "the headers of CUDA 11.2 are not fetched; tools/test --consumers does that"
  ! "$CXX" "-I$headers" -x c++ -fsyntax-only "$consumers/newer_source.c" 2>log || fail "it compiles without compat.h"
  grep cublasGetStatusString log || fail "$(cat log)"
  cmake -G Ninja -S "$work/source" -B old -DBUILD_TESTING=OFF -DCUBLAS_LAZY_BUILD_TOOL=OFF -DCUBLAS_LAZY_WERROR=ON \
    "-DCUBLAS_LAZY_CUDA_INCLUDE=$headers" -DCMAKE_BUILD_TYPE=None
  cmake --build old --target cublas_lazy
  cuda_folders=("$headers")
  archive[0]=old/lib/libcublas_lazy.a
  check_compat
}

check_add_subdirectory() { build_from_source add_subdirectory "-DCUBLAS_LAZY_SOURCE=$work/source"; }

# From a repository of the files as they are now, committed or not.
check_fetch_content() {
  command -v git >/dev/null || skip "git is not installed"
  git init --quiet --initial-branch=main upstream
  cp -r "$SOURCE"/{CMakeLists.txt,cmake,include,loader,src} upstream
  git -C upstream add .
  git -C upstream -c user.name=test -c user.email=test@localhost commit --quiet --message "All files"
  build_from_source fetch_content "-DCUBLAS_LAZY_URL=file://$work/upstream" -DCMAKE_C_FLAGS=-O2 -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
}

"check_$1"
