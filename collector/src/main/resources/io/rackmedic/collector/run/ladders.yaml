# The ladders, in order: a fault belongs to the first that is for it, and where a node has faults
# for several, the first is taken.
# A site changes them under "ladders" in the collector's settings. docs/healing.md has the format.

replace:
  for: [repeat-offender, gpu-memory-failed, burn-test-failed, {needs: replacement}]
  steps: []

gpu-reboot:
  for: [gpu-lost, gpu-unreachable, gpu-driver-crash, {kind: gpu-init-failed, severity: failed}, {needs: reboot}]
  steps: [reboot]
  tests: [gpu]

gpu-driver:
  for: [driver-mismatch]
  steps: [reload-gpu-driver, reboot]
  tests: [gpu]

gpu-reset:
  for:
    - {needs: reset}
    - {kind: gpu-xid, severity: failed}
    - {kind: gpu-unresponsive, severity: failed}
    - gpu-reset-needed
    - gpu-test-failed
    - copy-test-failed
    - gpu-memory-pending
    # Long enough for the other nodes of a shared NVLink switch to be heard of.
    - {kind: nvlink-down, severity: failed, after: 30s}
    # Starting Fabric Manager comes first.
    - {kind: fabric-not-ready, severity: failed, after: 2m}
  steps: [reset-gpu, reboot]
  tests: [gpu]

pcie-link:
  for:
    - {kind: pcie-error, severity: failed}
    - gpu-bridge-error
    - {kind: pcie-narrow, after: 10m}
  steps: [reboot]
  tests: [gpu]

port:
  for:
    - port-flapping
    - {kind: port-down, severity: failed}
    - {kind: hca-missing, severity: failed}
    - {kind: hca-error, severity: failed}
    - link-test-failed
    - {kind: port-slow, after: 10m}
  # Long enough for the other ports of a dead switch to be heard of.
  gather: 30s
  steps: [reset-port, restart-openibd]
  tests: [link]

# No repair is known for these, and the node must not take jobs as it is.
failed-test:
  for: [nccl-test-failed, acceptance-failed]
  steps: []

dead-node:
  for: [node-dead]
  steps: []
  tests: [gpu, link]

network-mount:
  for:
    - {kind: mount-unresponsive, severity: failed}
    - {kind: mount-missing, severity: failed}
  # Each node asks its mounts every 30 s, so the others that share the server are heard of by then.
  gather: 1m
  steps: []
  untilCleared: true

# Faults that fresh readings show for as long as they last, and that a person can mend in place.
until-mended:
  for:
    - {kind: probe-failed, severity: failed}
    - {kind: outside-alert, severity: failed}
    - {kind: driver-conflict, severity: failed}
    - {kind: gpu-unclaimed, severity: failed}
    # Long enough for the network's configuration to be applied again.
    - {kind: roce-gid-lost, severity: failed, after: 2m}
    - {kind: memory-missing, severity: failed}
    - {kind: nvme-missing, severity: failed}
    # Their harmless repairs come first.
    - {kind: module-missing, severity: failed, after: 2m}
    - {kind: device-node-missing, severity: failed, after: 2m}
    - {kind: device-node-wrong, severity: failed, after: 2m}
    - {kind: service-down, severity: failed, after: 2m}
  steps: []
  untilCleared: true

drain-and-ask:
  for: [{severity: failed}]
  steps: []

device-plugin:
  for: [gpu-not-offered]
  drain: false
  steps: [make-device-nodes, restart-device-plugin, restart-kubelet]
