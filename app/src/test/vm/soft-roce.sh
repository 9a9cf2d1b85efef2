#!/usr/bin/env bash
# Runs in the VM: a real collector and agent beside real Soft-RoCE devices. SoftRoceIT judges the
# files that this leaves in /mnt.
start_collector
RACKMEDIC_DRILLS=true RACKMEDIC_HANDS_OFF=20s "$RACKMEDIC" agent --node vm \
  --collector 127.0.0.1:9478 --token-file /run/collector/join.token --data /run/agent 2> agent.log &
await shows 'rackmedic_node_health{node="vm",state="healthy"} 1'
await shows 'rackmedic_rdma_port_link_downed_total{node="vm",device="rxe0",port="1"}'
keep healthy

ip link set veth0 down
await shows 'kind="port-down",device="rxe0/1"'
await shows 'kind="port-down",device="rxe1/1"'
keep link-down
ip link set veth0 up
await lacks 'kind="port-down"'
# An agent sends its findings ahead of its readings.
await shows 'rackmedic_rdma_port_active{node="vm",device="rxe0",port="1"} 1'
keep link-up

echo 'NVRM: Xid (PCI:0000:3b:00): 13, pid=1, name=drill, Graphics Exception' > /dev/kmsg
await shows 'kind="gpu-xid",device="0000:3b:00.0",severity="info"'
await shows 'kind="port-flapped",device="rxe0/1"'
# Only the agent has the setting for drills.
"$RACKMEDIC" check --output json > check.json || true

rm /dev/infiniband/uverbs0
await shows 'rackmedic_repairs_total{action="make-device-nodes",outcome="repaired"} 1'
echo "$(stat -c '%F %Hr:%Lr %a' /dev/infiniband/uverbs0) $(cat /sys/class/infiniband_verbs/uverbs0/dev)" > uverbs0.txt

rmmod ib_umad
await shows 'kind="module-missing",device="ib_umad"'
keep unloaded
await shows 'rackmedic_repairs_total{action="load-module",outcome="repaired"} 1'
keep reloaded
cat /proc/modules > modules.txt
api repairs > repairs.json
