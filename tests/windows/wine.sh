#!/usr/bin/env bash
# Runs a program under Wine, and tries again only if Wine could not start it. That happens when
# Linux, by chance, puts Wine's heap where Windows has its shared user data.
set -u
out=$(mktemp) err=$(mktemp)
trap 'rm -f "$out" "$err"' EXIT
for _ in 1 2 3; do
  WINEDEBUG=-all,err+virtual wine "$@" >"$out" 2>"$err"
  status=$?
  [[ $status == 1 && ! -s $out && $(<"$err") == *"failed to map the shared user data"* ]] || break
done
cat "$out"
cat "$err" >&2
exit "$status"
