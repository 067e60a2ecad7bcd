# shellcheck shell=bash
# For the scripts that build as a user would. Each works in a new folder outside the checkout.

example=$SOURCE/examples/sgemm.c
consumers=$SOURCE/tests/consumers
IFS=: read -ra cuda_folders <<<"$CUDA_INCLUDE"
# shellcheck disable=SC2034  # The scripts that source this use it.
cuda_flags=("${cuda_folders[@]/#/-I}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
# Builds from source reach it through this link. A compiler cache then sees the same paths each time.
ln -s "$SOURCE" source
export CCACHE_BASEDIR=$work

fail() {
  echo "failed: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

computes() { CUBLAS_LAZY_BACKEND=cpu "$@" | grep ': 0 of .* wrong' || fail "$* gave no right result"; }

needs() { readelf --dynamic "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'; }

needs_only_glibc() {
  ! needs "$1" | grep -Ev '^(lib(c|m|dl|pthread)\.so|ld-linux|ld64)' || fail "$1 needs more than glibc"
}

# Without what the toolchain's start-up files define.
exports() {
  nm --dynamic --defined-only --format=just-symbols "$1" |
    grep -Ev '@GLIBC|^(_start|_init|_fini|_e(nd|data)|_IO_stdin_used|_*(bss|data)_(start|end)_*|__end__|__libc_csu_.*)$' || true
}

exports_only() { [[ $(exports "$1" | xargs) == "$2" ]] || fail "$1 exports: $(exports "$1" | head)"; }

configure() { cmake -G Ninja -B build -S "$consumers/$1" "-DEXAMPLE=$example" "${@:2}"; }

# CUDA 13.0 from its wheels, as NVIDIA's installer would leave it, and the variables that lead there.
lay_out_toolkit() {
  local compiler=$KITS/nvcc-13.0/nvidia/cu13 kit=$KITS/13.0/nvidia/cu13 name
  export CUDA_HOME=$work/cuda CUDA_PATH=$work/cuda PATH=$work/cuda/bin:$PATH
  mkdir -p cuda/lib64
  cp -rs "$compiler"/{bin,nvvm} "$kit/include" cuda
  # It finds the rest from where its own file is.
  cp --remove-destination "$compiler/bin/nvcc" cuda/bin
  ln -s "$compiler"/lib/*.a "$kit"/lib/*.so.13 cuda/lib64
  for name in cublas cublasLt cudart; do ln -s "lib$name.so.13" "cuda/lib64/lib$name.so"; done
  mkdir -p "cuda/targets/$(uname -m)-linux"
  ln -s ../../include "cuda/targets/$(uname -m)-linux"
  ln -s ../../lib64 "cuda/targets/$(uname -m)-linux/lib"
  ln -s lib64 cuda/lib
}
