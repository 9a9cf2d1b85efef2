# shellcheck shell=bash
# Vm puts JAVA_HOME, RACKMEDIC, any other variables and then this at the top of each script that runs in the VM.
set -euo pipefail
export RACKMEDIC_JAVA_OPTIONS=-XX:TieredStopAtLevel=1

scrape() { curl -fsS --max-time 20 http://127.0.0.1:9477/metrics > /run/metrics 2> /dev/null; }
shows() { scrape && grep -qF "$1" /run/metrics; }
lacks() { scrape && ! grep -qF "$1" /run/metrics; }
await() {
  local deadline=$((SECONDS + ${PATIENCE:-240}))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up on: $*"; cat ./*.log; exit 1; }
    sleep 1
  done
  echo "[$SECONDS s] $*"
}
keep() { cp /run/metrics "$1.prom"; }
flap_link() {
  for _ in 1 2 3; do
    ip link set veth0 down
    sleep .3
    ip link set veth0 up
    sleep 5
  done
}

# Emulation is slow, so both ends get more patience than they have by default.
export RACKMEDIC_SILENCE=120s RACKMEDIC_GRACE=0 RACKMEDIC_DEBOUNCE=1s RACKMEDIC_DEADLINE=60s
export RACKMEDIC_SURVEY_PROGRAMS='[]' RACKMEDIC_SURVEY_PYTHON='[]'
start_collector() {
  "$RACKMEDIC" collector --data /run/collector --agent-listen 127.0.0.1:9478 "$@" 2> collector.log &
  await scrape
}
api() { curl -fsS -H "Authorization: Bearer $(cat /run/collector/admin.token)" "${@:2}" "http://127.0.0.1:9477/api/v1/$1"; }

# start_node NAME DEVICE: an agent that sees only this device, and has a repair lock of its own.
start_node() {
  mkdir -p "/run/$1/lock" "/run/$1/class" /run/own
  ln -s "/run/$1/lock" "/run/$1/lock-link"
  ln -sfn /run/own/lock-link /run/rackmedic
  ln -sf "/sys/devices/virtual/infiniband/$2" "/run/$1/class/"
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --mount bash -c 'mount --bind "/run/$1/class" /sys/class/infiniband
    mount --bind "/run/$1" /run/own
    exec "$RACKMEDIC" agent --node "$1" --collector 127.0.0.1:9478 --token-file /run/collector/join.token --data "/run/$1/data"' \
    - "$1" 2> "$1.log" &
}
