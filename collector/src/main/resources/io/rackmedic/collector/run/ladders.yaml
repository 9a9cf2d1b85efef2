# The ladders, in order: where a node has faults for several, the first is taken.
# A site changes them under "ladders" in the collector's settings. docs/healing.md has the format.

replace:
  for: [repeat-offender, gpu-memory-failed, {needs: replacement}]
  steps: []

gpu-reboot:
  for: [gpu-lost, {kind: gpu-init-failed, severity: failed}, {needs: reboot}]
  steps: [reboot]
  tests: [gpu]

gpu-driver:
  for: [driver-mismatch]
  steps: [reload-gpu-driver, reboot]
  tests: [gpu]

gpu-reset:
  for: [{needs: reset}, {kind: gpu-xid, severity: failed}, gpu-test-failed]
  steps: [reset-gpu, reboot]
  tests: [gpu]

port:
  for:
    - port-flapping
    - {kind: port-down, severity: failed}
    - {kind: hca-missing, severity: failed}
    - {kind: hca-error, severity: failed}
  # Long enough for the other ports of a dead switch to be heard of.
  gather: 30s
  steps: [reset-port, restart-openibd]
  tests: [link]

device-plugin:
  for: [gpu-not-offered]
  drain: false
  steps: [make-device-nodes, restart-device-plugin, restart-kubelet]
