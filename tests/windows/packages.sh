#!/usr/bin/env bash
# Uses what `tools/package --windows` made, under Wine. `tools/test --windows` sets the environment.
#
#   packages.sh ZIP WHEEL
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$SOURCE/tests/consumers/common.sh"

here=$SOURCE/tests/windows
wine=$here/wine.sh
mingw=/usr/x86_64-w64-mingw32

cmake -E tar xf "$1"
mv cublas_lazy-* zip
libraries=$work/zip/cuda13/lib
CUBLAS_LAZY_BACKEND=cpu "$wine" zip/bin/cublas-lazy.exe gemm --size 100

echo "== clang for the MSVC target, and lld-link"
c_library=(-isystem "$here/msvc" -isystem "$mingw/include" -D__USE_MINGW_ANSI_STDIO=0 -D__CRT__NO_INLINE)
for name in msvcrt kernel32; do cp "$mingw/lib/lib$name.a" "$name.lib"; done
runtime=("$work"/{start.obj,msvcrt.lib,kernel32.lib})
export LIB=$work MSVC_CFLAGS=${c_library[*]} MSVC_RUNTIME=${runtime[*]}
compile() { clang --target=x86_64-pc-windows-msvc "${c_library[@]}" "${cuda_flags[@]}" -c "$@"; }
compile "$here/msvc/start.c" -o start.obj
compile "$example" -o plain.obj
compile "$example" -include zip/include/cublas_lazy/cublas_lazy.h -Izip/include -o autolinked.obj
lld-link plain.obj "${runtime[@]}" "/libpath:$libraries" cublas_lazy.lib /opt:ref /out:plain.exe
lld-link autolinked.obj "${runtime[@]}" "/libpath:$libraries" /out:autolinked.exe
lld-link plain.obj "${runtime[@]}" "/libpath:$libraries/cublas_lazy/names" cublas.lib cudart_static.lib /out:unedited.exe
cp "$libraries/cublas_lazy_shared_13.dll" .
for program in plain autolinked unedited; do computes "$wine" "$program.exe"; done

echo "== The same by CMake: with our package, and relinked"
with_msvc=(--toolchain "$here/msvc/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release --log-level=WARNING)
configure ../windows/msvc "${with_msvc[@]}" "-Dcublas_lazy_DIR=$libraries/cmake/cublas_lazy" \
  "-DCUBLAS_LAZY_CUDA_INCLUDE=${CUDA_INCLUDE//:/;}"
cmake --build build
computes "$wine" build/app.exe
rm -r build
# This CMake runs outside Wine, where that drive is the root.
read -ra arguments < <("$wine" zip/bin/cublas-lazy.exe config --cmake --cuda 13 | sed 's/Z://; s/\r//')
configure unedited/no_module "${with_msvc[@]}" "${arguments[@]}" "-DHEADERS=${CUDA_INCLUDE//:/;}"
cmake --build build
cp cublas_lazy_shared_13.dll build
computes "$wine" build/app.exe

echo "== The wheel"
# Under Wine it takes only pipes as its streams. With fixed addresses its children are spared the
# chance that wine.sh tells of.
fixed_addresses=(setarch --addr-no-randomize)
"${fixed_addresses[@]}" true || fixed_addresses=()
python() { : | "${fixed_addresses[@]}" wine python/python.exe "$@" 2>&1 | cat; }
cp -r "$KITS/windows-python" python
# conda's launcher would put them on PATH.
cp python/Library/bin/*.dll python/DLLs
# Wine 8 lacks what it calls.
rm python/DLLs/_wmi.pyd
pip=$(echo python/Lib/ensurepip/_bundled/pip-*.whl)/pip
python "$pip" install --quiet --no-index --no-warn-script-location --disable-pip-version-check "Z:$2"
BUILD=Z:$BUILD EXAMPLE=Z:$SOURCE/examples/gemm.py python -B "Z:$here/python_test.py"
