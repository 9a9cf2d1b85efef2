#!/usr/bin/env bash
# Runs in the VM: a real link flaps, and nobody steps in. The cable runs between the node's two ports.
cat > collector.yaml << END
automation: auto
treatments: {settle: 2m, soak: 10s, probation: 5s}
ladders: {port: {gather: 1s}}
tests: {leastShare: 0.01%}
END
start_collector --config collector.yaml
"$RACKMEDIC" agent --node vm --collector 127.0.0.1:9478 --token-file /run/collector/join.token --data /run/agent 2> agent.log &
await shows 'rackmedic_node_health{node="vm",state="healthy"} 1'
await shows 'rackmedic_rdma_port_link_downed_total{node="vm",device="rxe0",port="1"}'

# The kernel gives each new device a higher index.
rdma dev show rxe0 > before.txt
flap_link

has_ended() { api nodes/vm/history > history.json && cp history.json history.log && grep -qE '"type":"(returned|quarantined)"' history.json; }
await has_ended
rdma dev show rxe0 > after.txt
api repairs > repairs.json
await shows 'rackmedic_node_health{node="vm",state="healthy"} 1'
