#!/usr/bin/env bash
# slurm.sh FOLDER RETURN_TO_SERVICE [SETTINGS]: a real Slurm with the nodes gpu001 to gpu003, in namespaces of its own,
# until it is killed. FOLDER/bin has the client commands. A slurmd that is stopped comes back as if its node had
# rebooted, but not while FOLDER/NODE.off exists. The epilog fails while FOLDER/NODE.dirty exists.
set -euo pipefail
[ -n "${IN_NAMESPACES:-}" ] || IN_NAMESPACES=1 exec unshare --net --uts "$0" "$@"
PATH=$PATH:/usr/sbin:/sbin
cd "$1"
work=$PWD
hostname localhost
ip link set lo up
# Slurm resolves with AI_ADDRCONFIG, which fails while 127.0.0.1 is the only address.
ip addr add 127.0.0.2/8 dev lo

export SLURM_CONF=$work/slurm.conf
mkdir -p bin state spool/gpu00{1,2,3}
cat > slurm.conf << END
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.sock
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool/%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,nohold_on_prolog_fail
ReturnToService=$2
SlurmdTimeout=12
RebootProgram=/bin/true
GresTypes=gpu
Epilog=$work/bin/epilog
Prolog=$work/bin/prolog
HealthCheckProgram=$work/bin/health-check
HealthCheckInterval=2
${3:-}
NodeName=gpu[001-003] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17003] CPUs=8 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES State=UP
END
for node in gpu00{1,2,3}; do echo "NodeName=$node Name=gpu File=/dev/null,/dev/zero"; done > gres.conf
# shellcheck disable=SC2016 # slurmd sets the variable.
printf '#!/bin/sh\n[ ! -e "%s/$SLURMD_NODENAME.dirty" ]\n' "$work" > bin/epilog
chmod +x bin/epilog
for program in scontrol sinfo squeue sbatch scancel; do
  printf '#!/bin/sh\nSLURM_CONF=%s exec nsenter --target %s --net --uts %s "$@"\n' \
    "$SLURM_CONF" $$ "$(command -v $program)" > bin/$program
  chmod +x bin/$program
done
# The shipped scripts, with a verdict file for each node.
for script in prolog health-check; do
  # shellcheck disable=SC2016 # slurmd sets the variable.
  printf '#!/bin/sh\nSLURM_CONF=%s RACKMEDIC_VERDICT=%s/$SLURMD_NODENAME.verdict exec %s\n' \
    "$SLURM_CONF" "$work" "$(dirname "$0")/../../../../deploy/slurm/$script" > bin/$script
  chmod +x bin/$script
done

mungekey --create --keyfile munge.key
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.sock" \
  --pid-file="$work/munged.pid" --seed-file="$work/munge.seed" &> munged.log &
until [ -S munge.sock ]; do sleep .1; done
slurmctld -D -c -i &> slurmctld.log &
for node in gpu00{1,2,3}; do
  {
    slurmd -D -N "$node"
    while sleep 2; do [ -e "$node.off" ] || slurmd -D -N "$node" -b; done
  } &> "$node.log" &
done
until [ "$(sinfo --noheader --format=%T 2> /dev/null)" = idle ]; do sleep .3; done
echo ready
wait
