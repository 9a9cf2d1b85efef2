#!/usr/bin/env bash
# Runs in the VM: each kind of change to a real kernel must be announced. CLASSES has ChangePrinter.
"$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -cp "$CLASSES" \
  io.rackmedic.app.ChangePrinter >> changes.log 2>&1 &
for change in MODULES DEVICES DEVICE_NODES INTERFACES; do await grep -qx "following $change" changes.log; done

# announces CHANGE COMMAND...
announces() {
  local lines
  sleep 2
  lines=$(wc -l < changes.log)
  "${@:2}"
  await shown_after "$lines" "changed $1"
  echo "$1" >> announced.txt
}
shown_after() { tail -n "+$(($1 + 1))" changes.log | grep -x "$2" > /dev/null; }

announces DEVICE_NODES rm /dev/infiniband/uverbs0
announces INTERFACES ip link set veth0 down
announces MODULES rmmod ib_umad
announces DEVICES rdma link delete rxe1
