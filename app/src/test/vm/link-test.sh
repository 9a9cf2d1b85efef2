#!/usr/bin/env bash
# Runs in the VM: two real agents, with a Soft-RoCE device each, run real perftest against each other.
# Emulation reaches about a hundredth of the port's nominal rate.
RACKMEDIC_TESTS_LEAST_SHARE=0.01% start_collector
start_node a rxe0
start_node b rxe1
await shows 'rackmedic_node_health{node="a",state="healthy"} 1'
await shows 'rackmedic_node_health{node="b",state="healthy"} 1'

has_ended() { api "tests/$1" > "$2" && grep -qE '"verdict":"[a-z]+"}$' "$2"; }
begin_test() { api tests --data "$1" | sed -E 's/^\{"id":"([^"]+)".*/\1/'; }
both_ends_run() { (($(pgrep -cx ib_write_bw) == 2)); }

# Emulation on a busy host now and then spoils perftest's timing. Nothing else is tried again.
for _ in 1 2 3 4; do
  "$RACKMEDIC" test link a --token-file /run/collector/admin.token --output json > passed.json || cat passed.json
  grep -qF "could not time the CPU's clock" passed.json || break
done

id=$(begin_test '{"kind": "link", "nodes": "a", "partner": "b", "soak": "20s"}')
await both_ends_run
sleep 4
ip link set veth0 down
await has_ended "$id" cut.json

await shows 'kind="port-down",device="rxe0/1"'
await has_ended "$(begin_test '{"kind": "link", "nodes": "a"}')" down.json
scrape
keep down
pgrep -a --runstates R,S,D '^ib_' > left-behind.txt || true
