#!/usr/bin/env bash
# Uses what tools/package made, as a user would. `tools/test --packages` sets the environment.
#
#   packages.sh ARCHIVE DEB
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"

toolchain=$KITS/glibc-2.17
triple=$(uname -m)-conda-linux-gnu
old_cc=("$toolchain/bin/$triple-gcc" -specs=builtin.specs)
old_libraries=$toolchain/$triple/sysroot/lib64

# It is made the program's interpreter. Started by hand, that loader leaves `stdout` null in a PIE.
on_old_glibc() {
  patchelf --set-interpreter "$old_libraries/ld-2.17.so" --output "$1.old" "$1"
  LD_LIBRARY_PATH=$old_libraries:$prefix/lib "$1.old" "${@:2}"
}

# With this machine's compiler, by CMake and by pkg-config.
builds_from() {
  local flags
  rm -rf build
  configure find_package "-DCMAKE_PREFIX_PATH=$1" "-DCUBLAS_LAZY_CUDA_INCLUDE=${CUDA_INCLUDE//:/;}" \
    "-DOWN_RUNTIME=$(echo "$KITS"/13.0/nvidia/*/lib/libcudart.so.13)"
  cmake --build build
  computes build/with_static
  computes build/with_shared
  read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs cublas_lazy)
  cc "${cuda_flags[@]}" "$example" "${flags[@]}" -o app
  computes ./app
  CUBLAS_LAZY_BACKEND=cpu "$1/bin/cublas-lazy" gemm --size 100
}

echo "== The archive, unpacked anywhere"
prefix=$work/anywhere
mkdir "$prefix"
tar --extract --file "$1" --directory "$prefix" --strip-components=1
for licence in spdlog fmt CLI11 nlohmann-json gcc-runtime; do
  [[ -s $prefix/share/doc/cublas_lazy/licences/$licence.txt ]] || fail "no licence of $licence"
done
! grep -rlF -e "$SOURCE/" -e "$KITS/" "$prefix" || fail "these name folders of the machine that built them"
builds_from "$prefix"

echo "== On glibc 2.17"
"${old_cc[@]}" "${cuda_flags[@]}" "$example" "-L$prefix/lib" -lcublas_lazy -ldl -lpthread -lm -o old_static
"${old_cc[@]}" "${cuda_flags[@]}" "$example" "-L$prefix/lib" -lcublas_lazy_shared -o old_shared
"${old_cc[@]}" -x c - -o glibc_version <<<$'#include <gnu/libc-version.h>\n#include <stdio.h>\nint main() { puts(gnu_get_libc_version()); }'
[[ $(on_old_glibc ./glibc_version) == 2.17 ]] || fail "this is not glibc 2.17"
computes on_old_glibc ./old_static
computes on_old_glibc ./old_shared
CUBLAS_LAZY_BACKEND=cpu on_old_glibc "$prefix/bin/cublas-lazy" gemm --size 100
for file in old_static "$prefix/bin/cublas-lazy" $(find "$prefix/lib" -type f -name '*.so*'); do
  ! needs "$file" | grep -Ev '^(lib(c|m|dl|pthread|rt|cublas_lazy_stand_in)\.so|ld-linux)' || fail "$file needs more than glibc"
  newest=$(readelf --version-info "$file" | { grep -oP 'GLIBC_\K[\d.]+'; echo 2.17; } | sort --version-sort | tail -n 1)
  [[ $newest == 2.17 ]] || fail "$file needs glibc $newest"
done

echo "== Programs linked with NVIDIA's libraries of each major, under run"
for kit in 11.8 12.4 13.0; do
  wheels=("$KITS/$kit"/nvidia/*/include)
  cc "${wheels[@]/#/-I}" "$example" "$KITS/$kit"/nvidia/*/lib/libcu{blas,dart}.so.* -o "linked_$kit"
  computes "$prefix/bin/cublas-lazy" run "./linked_$kit"
done

echo "== Under run on glibc 2.17, where an auditor would do harm"
"${old_cc[@]}" -shared -fPIC -ftls-model=initial-exec -DBALLAST=50000 "$SOURCE/tests/programs/bystander.c" -o ballast.so
"${old_cc[@]}" "${cuda_flags[@]}" "$example" -Wl,--no-as-needed,--allow-shlib-undefined "$PWD/ballast.so" \
  "$KITS"/13.0/nvidia/*/lib/libcu{blas,dart}.so.* -o old_linked
patchelf --set-interpreter "$old_libraries/ld-2.17.so" --force-rpath --set-rpath "$old_libraries" old_linked
computes "$prefix/bin/cublas-lazy" run ./old_linked
# As a child, it starts with the auditor, which steps aside.
computes "$prefix/bin/cublas-lazy" run env ./old_linked
CUBLAS_LAZY_BACKEND=cpu CUBLAS_LAZY_LOG=info "$prefix/bin/cublas-lazy" run env ./old_linked 2>&1 |
  grep 'an auditor would do harm' || fail "the auditor stayed"
"${old_cc[@]}" -x c - -o old_shell <<<$'#include <unistd.h>\nint main(int n, char** words) { return execv(words[1], words + 1); }'
patchelf --set-interpreter "$old_libraries/ld-2.17.so" old_shell
computes on_old_glibc "$prefix/bin/cublas-lazy" run ./old_shell ./old_linked
# A run path to NVIDIA's libraries is overridden only if the program behind env is seen.
patchelf --force-rpath --set-rpath "$old_libraries:$KITS/13.0/nvidia/cu13/lib" old_linked
mv old_shell env
echo "#!$PWD/env $PWD/old_linked" >script
chmod +x script
computes on_old_glibc "$prefix/bin/cublas-lazy" run ./script

echo "== The .deb, installed under a root of its own"
mkdir -p root/var/lib/dpkg
PATH=$PATH:/usr/sbin:/sbin dpkg "--root=$work/root" --log=dpkg.log --force-not-root --ignore-depends=libc6 --install "$2"
[[ $(dpkg-deb --field "$2" Depends) == "libc6 (>= 2.17)" ]] || fail "it depends on something else"
builds_from "$work/root/usr"
computes root/usr/bin/cublas-lazy run ./linked_11.8
