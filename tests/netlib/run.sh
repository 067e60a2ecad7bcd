#!/usr/bin/env bash
# Runs netlib's BLAS testers of one type on the Fortran bridge.
#
#   run.sh TESTERS BRIDGE s|d|c|z "ORDERS OF LEVEL 2" "ORDERS OF LEVEL 3" ["STRIDES"]
#
# TESTERS and BRIDGE are folders. The testers take orders of up to 65.
set -euo pipefail
testers=$1 bridge=$2 type=$3
orders=([2]=$4 [3]=$5)
strides=${6:-1 2 -1 -2}

if [[ $CUBLAS_LAZY_BACKEND == builtin ]] && ! "$bridge/has_gpu"; then exit 77; fi
export LD_LIBRARY_PATH=$bridge${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# judge REPORT PATTERN COUNT
judge() {
  local passed
  passed=$(grep -c "$2" "$1" || true)
  echo "$1: $passed of $3 routines pass"
  if ((passed != $3)) || grep -q 'FAIL\|FATAL\|SUSPECT' "$1"; then
    cat "$1"
    exit 1
  fi
}

"$testers/xblat1$type" >"${type}blat1.out"
judge "${type}blat1.out" ' PASS ' "$(grep -c 'Test of subprogram' "${type}blat1.out")"

for level in 2 3; do
  input=$testers/${type}blat$level.in
  # The tests of error exits need a call of XERBLA, and cuBLAS gives a status instead.
  sed -e '/TEST ERROR EXITS/s/^T/F/' \
    -e "/NUMBER OF VALUES OF N$/{s/^[0-9]*/$(wc -w <<<"${orders[level]}")/;n;s/.*/${orders[level]}/}" \
    -e "/NUMBER OF VALUES OF INCX/{s/^[0-9]*/$(wc -w <<<"$strides")/;n;s/.*/$strides/}" "$input" |
    "$testers/xblat$level$type"
  judge "${type}blat$level.out" 'PASSED THE COMPUTATIONAL' "$(grep -c 'PUT F FOR NO TEST' "$input")"
done
