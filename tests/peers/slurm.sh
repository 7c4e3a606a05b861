#!/bin/sh
# Starts a one-node Slurm on loopback in the scratch folder $1, runs the remaining arguments against it, and stops it.
set -eu
scratch=$1
shift
PATH=$PATH:/usr/sbin
host=$(hostname -s)
# The daemons bind to the address of the host's name. If that is not loopback, they get a host name of their own.
if ! getent ahostsv4 "$host" | head -n 1 | grep -q '^127\.'; then
    [ "$host" != localhost ] || { echo "localhost is not on loopback" >&2; exit 1; }
    exec unshare --uts sh -c 'hostname localhost && exec sh "$@"' sh "$0" "$scratch" "$@"
fi
free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
mkdir -p "$scratch/state" "$scratch/spool"
export SLURM_CONF="$scratch/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=assay
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=4
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=$host Default=YES State=UP
CONF
head -c 64 /dev/urandom >"$scratch/munge.key"
chmod 400 "$scratch/munge.key"
daemons=
trap 'kill $daemons 2>/dev/null; wait' EXIT
munged --foreground --force --socket="$scratch/munge.socket" --key-file="$scratch/munge.key" \
    --pid-file="$scratch/munged.pid" --seed-file="$scratch/munge.seed" >"$scratch/munged.log" 2>&1 &
daemons=$!
for _ in $(seq 100); do [ -S "$scratch/munge.socket" ] || sleep 0.1; done
slurmctld -D >"$scratch/slurmctld.log" 2>&1 &
daemons="$daemons $!"
slurmd -D >"$scratch/slurmd.log" 2>&1 &
daemons="$daemons $!"
for _ in $(seq 150); do
    if [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 0.2
done
tail -n 20 "$scratch"/*.log >&2
exit 1
