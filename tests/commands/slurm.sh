# shellcheck shell=bash
# For a script that works in the folder $work, and kills its jobs when it ends.
# shellcheck disable=SC2154

# A cluster of one's own: its own key, and ports on loopback.
start_slurm() {
  local port=$((20000 + RANDOM % 10000)) deadline=$((SECONDS + 90))
  PATH=$PATH:/usr/sbin
  export SLURM_CONF=$work/slurm.conf
  mkdir state spool
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=$work/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
END
  mungekey --create --keyfile munge.key
  munged --foreground --force "--key-file=$work/munge.key" "--socket=$work/munge.socket" \
    "--pid-file=$work/munge.pid" "--seed-file=$work/munge.seed" >munge.log 2>&1 &
  until [[ -S munge.socket ]] || ((SECONDS > deadline)); do sleep 0.1; done
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D -N localhost >slurmd.log 2>&1 &
  until [[ $(sinfo --noheader --format %T 2>sinfo.log) == idle ]]; do
    ((SECONDS < deadline)) || fail "Slurm did not start"
    sleep 0.5
  done
}
