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
