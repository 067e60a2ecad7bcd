#!/usr/bin/env bash
# Drives `fleet` through a real launcher on this host, with ranks that have different fake drivers.
#
#   launchers.sh mpirun|pdsh|srun BUILD_FOLDER
set -euo pipefail
# shellcheck source=tests/commands/slurm.sh
source "$(dirname "$0")/slurm.sh"

launcher=$1
build=$2
tool=$build/bin/cublas-lazy
ranks=12
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
PATH=$PATH:/usr/sbin

fail() {
  echo "failed: $*" >&2
  tail -n 20 ./*.log >&2 || true
  exit 1
}

need() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null || { echo "skipped: no $program; tools/test --cluster installs it" && exit 77; }
  done
}

# Four kinds of node. The last has no GPU, and none has a report that fits one write to a pipe.
cat >node <<END
#!/bin/bash
rank=\${OMPI_COMM_WORLD_RANK:-\${SLURM_PROCID:-\$1}}
drivers=(13000 12040 11070 13000) gpus=(9.0 8.0,8.0 7.0 '')
export FAKE_DRIVER_CUDA=\${drivers[rank % 4]} FAKE_GPUS=\${gpus[rank % 4]} LD_LIBRARY_PATH='$build/fakes/driver'
export CUBLAS_LAZY_PATH='$build/fakes/13.0:$build/fakes/12.4:$build/fakes/11.8'
echo "Welcome to node \$rank"
'$tool' doctor --json || true
END
chmod +x node

launch_mpirun() {
  mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --tag-output -n "$ranks" ./node
}

launch_pdsh() { pdsh -R exec -w "node[1-$ranks]" ./node %n; }

launch_srun() { srun --overcommit --label -n "$ranks" ./node; }

need "$launcher" jq
if [[ $launcher == srun ]]; then
  need munged slurmctld slurmd
  start_slurm
fi

status=0
"launch_$launcher" </dev/null 2>launcher.log | tee output | "$tool" fleet --json >summary || status=$?
"$tool" fleet output || true
((status == 1)) || fail "with nodes that cannot compute, the status was $status"
found=$(jq --compact-output '[.reports, (.groups | map(.cublas) | sort), .damaged, .common_cublas.installed]' summary)
[[ $found == "[$ranks,"'["11.11.3","12.4.5","13.1.0","none"],[],"11.11.3"]' ]] || fail "fleet found $found"
