# Kernel messages other than Xids. The first pattern that matches a message is the only one.
#
#   from, has, regex  the message starts with one of "from", contains one of "has" and matches "regex".
#                     Use "has" wherever it will do: a regex alone makes a storm slow to read.
#   device            for a message that holds no PCI address; "module" is its first word
#   count, window     it is info until it has come this often in this time
#   until, lasts      when it clears: see LogRule.Until. "lasts" counts from the last message.
#   live: info        on a running node another check has the facts, and the log only says why
#   mends             ids that this message makes harmless on its device
#   selfHealing       being mended counts in a saved log too, not only on a running node
#   unlessSeen        the id of a message that explains this one away
#   needs             reset, reboot or replacement, where the kind does not tell the collector
#   sample            a message that it must match: the tests try each one
#
# Ids are stored by agents, so they are never renamed.

- id: nvidia-loaded
  from: "NVRM:"
  has: loading NVIDIA
  mends: [xid, sxid, nvidia-mismatch, nvidia-uvm-fatal]
  sample: "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.10.01"
- id: nvidia-off-bus
  from: "NVRM:"
  has: fallen off the bus
  kind: gpu-lost
  severity: failed
  device: nvidia
  until: gpu-works
  advice: Drain the node and reboot it. If it happens again, have the GPU's seating and power checked.
  sample: "NVRM: GPU 0000:18:00.0: GPU has fallen off the bus."
- id: nvidia-init-failed
  from: "NVRM:"
  has: [RmInitAdapter failed, rm_init_adapter failed, probe routine failed]
  kind: gpu-init-failed
  severity: failed
  device: nvidia
  until: gpu-works
  lasts: 10m
  advice: Drain the node and power-cycle it. If the GPU still does not start, send the vendor a 'rackmedic capture'.
  unlessSeen: nvidia-leaves-gpu
  sample: "NVRM: GPU 0000:18:00.0: RmInitAdapter failed! (0x62:0x40:1860)"
- id: nvidia-wrong-flavour
  from: "NVRM:"
  has: requires use of the NVIDIA open kernel modules
  kind: gpu-init-failed
  severity: failed
  device: nvidia
  until: gpu-works
  lasts: 10m
  advice: This GPU works only with NVIDIA's open kernel modules. Install those instead.
  sample: "NVRM: installed in this system requires use of the NVIDIA open kernel modules."
- id: nvidia-uvm-fatal
  from: ["NVRM:", "nvidia-uvm: "]
  has: uvm encountered global fatal error
  kind: gpu-recovery-needed
  severity: failed
  device: nvidia_uvm
  until: reboot
  needs: reboot
  advice: CUDA cannot start on any GPU. Drain the node and reboot it.
  sample: "NVRM: nvGpuOpsReportFatalError: uvm encountered global fatal error 0x60, requiring os reboot to recover."
- id: nvidia-mismatch
  from: "NVRM:"
  has: API mismatch
  kind: driver-mismatch
  severity: failed
  device: nvidia
  until: nvml-works
  advice: >-
    A program used NVIDIA libraries of another version than the module. After an upgrade, drain the node and reboot it;
    if nvidia-smi works on the host, a container brought the libraries, and the node is fine.
  sample: "NVRM: API mismatch: the client has the version 570.10.01, but"
- id: nvidia-leaves-gpu
  from: "NVRM:"
  has: [is already bound to vfio, ignoring the legacy GPU]
  sample: "NVRM: GPU 0000:18:00.0 is already bound to vfio-pci."
- id: nvidia-not-probed
  from: "NVRM:"
  has: [probe routine was not called, is already bound to]
  kind: driver-conflict
  severity: failed
  device: nvidia
  live: info
  unlessSeen: nvidia-leaves-gpu
  advice: &nouveau Another driver, most often nouveau, holds the GPU. Blacklist it in /etc/modprobe.d, rebuild the initramfs and reboot.
  sample: "NVRM: The NVIDIA probe routine was not called for 8 device(s)."
- id: nouveau-bound
  from: nouveau
  has: [": NVIDIA ", ": DRM: ", ": bios: ", ": fb: ", ": fifo: "]
  kind: driver-conflict
  severity: degraded
  device: nouveau
  live: info
  advice: *nouveau
  sample: "nouveau 0000:18:00.0: NVIDIA GH100 (180000a1)"

- id: module-symbols
  from: [nvidia, nv_peer_mem, amdgpu, amdkcl, mlx, ib_, rdma_]
  has: [": disagrees about version of symbol", ": Unknown symbol", ": version magic", ": no symbol version for"]
  kind: module-rejected
  severity: degraded
  device: module
  live: info
  advice: It was built for another kernel or RDMA stack. Rebuild it, with 'dkms autoinstall' or by reinstalling its package.
  sample: "nvidia_peermem: Unknown symbol ib_register_peer_memory_client (err -2)"
- id: module-unsigned
  from: ["Lockdown: ", "Loading of ", "PKCS#7"]
  regex: (?i)unsigned module|module with .* is rejected|not signed with a trusted key and .*rejected
  kind: module-rejected
  severity: degraded
  device: kernel
  live: info
  unlessSeen: nvidia-loaded
  advice: Secure Boot refused a module. If a driver is missing, sign it or enrol its key with mokutil.
  sample: Loading of module with unavailable key is rejected

- id: amd-recovered
  from: &amd [amdgpu, "[drm"]
  has: [succe, recovered through reset]
  regex: GPU reset\(\d+\) succeeded|[Rr]ing \S+ reset succe|recovered through reset
  mends: [amd-hang]
  sample: "amdgpu 0000:43:00.0: amdgpu: GPU reset(4) succeeded!"
- id: amd-soft-recovered
  from: *amd
  has: but soft recovered
  kind: gpu-app-fault
  severity: info
  device: amdgpu
  advice: &app A program faulted and the GPU is fine. Look at the job, not the node.
  sample: "amdgpu 0000:43:00.0: amdgpu: ring comp_1.0.0 timeout, but soft recovered"
- id: amd-page-fault
  from: *amd
  has: page fault
  kind: gpu-app-fault
  severity: info
  device: amdgpu
  advice: *app
  sample: "amdgpu 0000:43:00.0: amdgpu: [gfxhub0] retry page fault (src_id:0 ring:0 vmid:8 pasid:32770)"
- id: amd-hang
  from: *amd
  has: [timeout, time out, unrecoverable state]
  regex: ring \S+ timeout|might be in (an )?unrecoverable state|[Qq]ueue preemption time ?out|qcm fence wait loop timeout
  kind: gpu-hang
  severity: degraded
  device: amdgpu
  selfHealing: true
  advice: The driver usually resets the GPU by itself. If it has not, or this keeps happening, drain the node and reboot it.
  sample: "amdgpu 0000:43:00.0: amdgpu: ring sdma1 timeout, signaled seq=71, emitted seq=73"
- id: amd-reset-failed
  from: *amd
  has: [ailed, GPU reset end]
  regex: GPU reset\(\d+\) failed|GPU reset end with ret = -|GPU Recovery Failed|ASIC reset failed
  kind: gpu-hang
  severity: failed
  device: amdgpu
  until: reboot
  advice: The driver could not reset the GPU. Drain the node and reboot it.
  sample: "amdgpu 0000:43:00.0: amdgpu: GPU Recovery Failed: -110"
- id: amd-firmware-silent
  from: *amd
  has: "SMU: response:0xFFFFFFFF"
  kind: gpu-hang
  severity: degraded
  device: amdgpu
  advice: The GPU's firmware does not answer, and it may have left the bus. Drain the node and reboot it.
  sample: "amdgpu 0000:43:00.0: amdgpu: SMU: response:0xFFFFFFFF for index:41 param:0x00000000"
- id: amd-overheated
  from: *amd
  has: [GPU over temperature range, GPU HW Critical Temperature Fault]
  kind: gpu-slowdown
  severity: failed
  device: amdgpu
  advice: The GPU passed its critical temperature. Drain the node and check its fans and heat sink.
  sample: "amdgpu 0000:43:00.0: amdgpu: ERROR: GPU over temperature range(SW CTF) detected!"
- id: amd-poison
  from: *amd
  has: [oison consum, oison is consum, deferred hardware error]
  regex: oison|[1-9]\d* (new )?deferred
  kind: gpu-ecc
  severity: info
  device: amdgpu
  advice: Bad memory was contained, and may have cost a job. If it recurs, send the vendor a 'rackmedic capture'.
  sample: "amdgpu 0000:43:00.0: amdgpu: RAS poison consumption, unmap queue flow succeeded: client id 10"
- id: amd-off-bus
  from: *amd
  has: device lost from bus
  kind: gpu-lost
  severity: failed
  device: amdgpu
  until: reboot
  advice: Drain the node and reboot it. If it happens again, have the GPU's seating and power checked.
  sample: "amdgpu 0000:43:00.0: amdgpu: device lost from bus!"
- id: amd-init-failed
  from: *amd
  has: Fatal error during GPU init
  kind: gpu-init-failed
  severity: failed
  device: amdgpu
  until: amd-gpu-works
  lasts: 10m
  advice: Drain the node and power-cycle it. If the GPU still does not start, send the vendor a 'rackmedic capture'.
  sample: "amdgpu 0000:43:00.0: amdgpu: Fatal error during GPU init"
- id: amd-uncorrectable
  from: *amd
  has: uncorrectable hardware error
  # A count of zero is no error, and a running total is not a new one.
  regex: (?<!\d )(?<!new )uncorrectable hardware error|[1-9]\d* (new )?uncorrectable hardware errors? detected (?!in total)
  kind: gpu-ecc
  severity: failed
  device: amdgpu
  until: amd-gpu-works
  advice: Drain the node and reboot it. If it happens again, send the vendor a 'rackmedic capture'.
  sample: "amdgpu 0000:43:00.0: amdgpu: 2 uncorrectable hardware errors detected in umc block"
- id: amd-bad-pages
  from: *amd
  has: threshold
  regex: RAS records:\d+ exceed threshold|bad pages \d+ reaches threshold
  kind: gpu-memory-failed
  severity: failed
  device: amdgpu
  until: reboot
  advice: The GPU has passed its limit of retired memory pages. Drain the node and have the GPU replaced.
  sample: "amdgpu 0000:43:00.0: amdgpu: RAS records:300 exceed threshold:256"

- id: adapter-recovered
  from: &mlx [mlx5_core, mlx4_core]
  has: [health recovery succeeded, ": firmware version: ", "mlx4_restart_one was ended, ret=0"]
  mends: [adapter-failed, adapter-stalled]
  sample: "mlx5_core 0000:1a:00.0: mlx5_health_try_recover:348:(pid 90): health recovery succeeded"
- id: adapter-failed
  from: *mlx
  has: [health compromised, "Fatal error ", health recovery failed, health recovery flow aborted, Internal error detected,
    device is going to be reset, PCI slot is unavailable, "pre-initializing state, aborting", init_one failed with error,
    load_one failed with error, "command failed, aborting"]
  kind: hca-error
  severity: failed
  until: adapter-works
  advice: The adapter's firmware has failed. Drain the node, then restart the RDMA driver or reboot. If the fault comes back, update the firmware.
  sample: "mlx5_core 0000:1a:00.0: poll_health:819:(pid 0): Fatal error 1 detected"
- id: adapter-stalled
  from: *mlx
  has: [Will cause a leak, timed out, Health issue observed, "synd 0x"]
  regex: Will cause a leak|command \S+ timed out|Health issue observed.*severity\([0-3]\)|\bsynd 0x\w+. firmware internal error
  kind: hca-error
  severity: degraded
  until: adapter-works
  advice: The adapter's firmware is in trouble. If it goes on, drain the node, then restart the RDMA driver or reboot.
  sample: "mlx4_core 0000:1a:00.0: command 0x24 timed out (go bit not cleared)"
- id: adapter-hot
  from: *mlx
  has: emperature
  regex: High [Tt]emperature|Temperature Threshold was reached
  kind: hca-hot
  severity: degraded
  advice: The adapter or its transceiver is overheating. Check the fans and the airflow at its slot.
  sample: "mlx5_core 0000:1a:00.0: Port module event[error]: module 0, Cable error, High Temperature"
- id: cable-plugged
  from: *mlx
  has: Cable plugged
  mends: [cable-bad, cable-unplugged]
  sample: "mlx5_core 0000:1a:00.0: Port module event: module 1, Cable plugged"
- id: cable-bad
  from: *mlx
  has: [Cable error, Bad cable detected, Unsupported cable detected]
  kind: hca-cable
  severity: degraded
  selfHealing: true
  advice: The adapter rejects its cable or transceiver. Reseat it, then replace it.
  sample: "mlx5_core 0000:1a:00.0: Port module event[error]: module 0, Cable error, Bus stuck (I2C or data shorted)"
- id: cable-unplugged
  from: *mlx
  has: Cable unplugged
  kind: hca-cable
  severity: info
  advice: Nothing, if this port is a spare.
  sample: "mlx5_core 0000:1a:00.1: Port module event: module 1, Cable unplugged"
- id: adapter-underpowered
  from: *mlx
  has: insufficient power
  kind: hca-power
  severity: info
  advice: Nothing, if the port works, since many servers log this without harm. If the port is down, try a slot with more power.
  sample: "mlx5_core 0000:1a:00.0: mlx5_pcie_event:301:(pid 9): Detected insufficient power on the PCIe slot (25W)."
- id: adapter-link-down
  from: [mlx5_core, mlx4_core]
  has: ": Link down"
  kind: port-flapped
  severity: info
  lasts: 10m
  advice: Nothing, if it was expected. If it recurs, check the cable and the switch port.
  sample: "mlx5_core 0000:1a:00.0 ens1np0: Link down"

- id: pcie-fatal
  from: &ours ["nvidia ", "nvidia-nvswitch ", "amdgpu ", mlx5_core, mlx4_core]
  has: "PCIe Bus Error: severity=Uncorrect"
  regex: severity=Uncorrect\w+ \(Fatal\)
  kind: pcie-error
  severity: failed
  advice: &pcie Drain the node and reboot it. If it happens again, reseat the card and check its riser.
  sample: "nvidia 0000:18:00.0: PCIe Bus Error: severity=Uncorrectable (Fatal), type=Transaction Layer, (Receiver ID)"
- id: pcie-uncorrected
  from: *ours
  # The last is all that shows where the firmware handles errors first.
  has: ["PCIe Bus Error: severity=Uncorrect", "can't recover", aer_uncor_severity]
  kind: pcie-error
  severity: degraded
  advice: *pcie
  sample: "mlx5_core 0000:1a:00.0: AER: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Transaction Layer"
- id: pcie-corrected
  from: *ours
  has: "PCIe Bus Error: severity=Correct"
  kind: pcie-error
  severity: degraded
  count: 100
  window: 10m
  advice: No data was lost. If there are many, reseat the card and check its riser.
  sample: "nvidia 0000:18:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)"
# What is behind a bridge may be nothing that jobs use, so its errors weigh less.
- id: bridge-fatal
  from: pcieport
  has: ["(Fatal)", device recovery failed, "DPC: containment event", "DPC: unmasked uncorrectable", "DPC: ERR_FATAL"]
  kind: pcie-error
  severity: degraded
  advice: Find the device behind this bridge with 'lspci -t'. If jobs use it, drain the node and reboot it.
  sample: "pcieport 0000:17:00.0: DPC: containment event, status:0x1f01 source:0x0000"
- id: bridge-error
  from: pcieport
  has: "PCIe Bus Error: severity="
  kind: pcie-error
  severity: info
  advice: If there are many, find the device behind this bridge with 'lspci -t' and reseat it.
  sample: "pcieport 0000:17:00.0: PCIe Bus Error: severity=Correctable, type=Data Link Layer, (Transmitter ID)"
