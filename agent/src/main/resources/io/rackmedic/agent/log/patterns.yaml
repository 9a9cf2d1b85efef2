# Kernel messages other than Xids. The first pattern that matches a message is the only one.
#
#   from, has, regex  the message starts with one of "from", contains one of "has" and matches "regex".
#                     Use "has" wherever it will do: a regex alone makes a storm slow to read.
#                     The regex may have these groups: "device"; "pci", an address in an IOMMU's short
#                     form; "part", which keeps counts apart on one device; "times", a number of errors.
#   trace             a call trace follows the message
#   in                that trace passes through a module whose name starts with one of these
#   device            for a message that names none; "module" is its first word, and {} the regex's group
#   on                the device is a disk or has a filesystem, and counts only if it is the node's own
#   cases             other meanings, each for a sort of device: see Devices.Sort. The first that fits wins.
#   count, window     it is info until it has come this often in this time
#   until, lasts      when it clears: see LogRule.Until. "lasts" counts from the last message.
#   live: info        on a running node another check has the facts, and the log only says why
#   live: degraded    on a running node it is about the last boot, or need not be the host's fault
#   mends             ids that this message makes harmless on its device
#   cancels           ids that this message shows to have been no event at all
#   selfHealing       being mended counts in a saved log too, not only on a running node
#   unlessSeen        the id of a message that explains this one away
#   unlessFailed      ids of failures of which this is a symptom, and which are told of in its place
#   needs             reset, reboot or replacement, where the kind does not tell the collector
#   sample            a message that it must match: the tests try each one
#
# A section of a firmware record comes as one message: see FirmwareRecords.
#
# Ids are stored by agents, so they are never renamed.

- id: nvidia-loaded
  from: "NVRM:"
  has: loading NVIDIA
  mends: [xid, sxid, nvidia-mismatch, nvidia-uvm-fatal, nvidia-says-lost, nvidia-says-reset, nvidia-gsp-failed,
    nvidia-link-discovery, stall-in-nvidia]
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
  unlessFailed: [nvidia-bar]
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
- id: nvidia-bar
  from: "NVRM:"
  has: [I/O region assigned to your NVIDIA device is invalid, "M @ 0x"]
  regex: is invalid|BAR\d is \d+M @
  kind: gpu-bar-unassigned
  severity: failed
  device: nvidia
  until: gpu-works
  lasts: 10m
  advice: &bar >-
    The GPU got no room for its memory window, and a reboot will not change that. Turn on Above 4G Decoding in the
    firmware's settings, or enlarge a VM's 64-bit MMIO window, or boot with pci=realloc.
  sample: "NVRM: BAR1 is 0M @ 0x0 (PCI:0000:18:00.0)"
# The brackets matter: assertions also list these codes among those that they would accept.
- id: nvidia-says-lost
  from: "NVRM:"
  has: ["[NV_ERR_GPU_IS_LOST]", "GPU is lost, skipping", "GPU lost, skipping"]
  kind: gpu-unreachable
  severity: failed
  device: nvidia
  until: gpu-works
  lasts: 10m
  selfHealing: true
  unlessFailed: &causes [xid, nvidia-off-bus, nvidia-init-failed, nvidia-bar]
  advice: &lost >-
    'nvidia-smi' or 'lspci' shows which GPU is gone. Drain the node and reboot it. If it happens again, have the GPU's
    seating and power checked.
  sample: "NVRM: nvCheckOkFailedNoLog: Check failed: GPU lost from the bus [NV_ERR_GPU_IS_LOST] (0x0000000F) returned from status"
- id: nvidia-says-reset
  from: "NVRM:"
  has: ["[NV_ERR_RESET_REQUIRED]", marked for reset, in a bad state and may need to be reset, "GSP crashed, skipping"]
  kind: gpu-reset-needed
  severity: failed
  device: nvidia
  until: gpu-works
  selfHealing: true
  unlessFailed: *causes
  advice: The driver refuses work until the GPU is reset. Drain the node and reset its GPUs, or else reboot it.
  sample: "NVRM: nvAssertOkFailedNoLog: Assertion failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062) returned from status"
- id: nvidia-link-discovery
  from: "NVRM:"
  has: [postRxDetLinkMask failed, Failed to update Rx Detect Link mask]
  kind: nvlink-discovery-failed
  severity: degraded
  device: nvidia
  lasts: 24h
  selfHealing: true
  unlessFailed: *causes
  advice: Jobs that use NVLink may fail or hang. Check 'nvidia-smi nvlink -s' and Fabric Manager, then drain the node and reboot it.
  sample: "NVRM: knvlinkUpdatePostRxDetectLinkMask_IMPL: Failed to update Rx Detect Link mask!"
- id: nvidia-gsp-failed
  from: "NVRM:"
  has: [GSP timed out, GSP-CrashCat Report, GSP boot failed, Cannot initialize GSP firmware, GSP failed to halt,
    cannot proceed with booting GSP, from GSP that PMU has halted, Timeout waiting for RPC from GSP, GSP-FMC reported an error]
  kind: gpu-firmware-error
  severity: degraded
  device: nvidia
  until: gpu-works
  selfHealing: true
  unlessFailed: *causes
  advice: The GPU's firmware hung, crashed or did not start. If jobs fail, drain the node and reset its GPUs, or else reboot it.
  sample: "NVRM: nvAssertFailedNoLog: Assertion failed: GSP timed out. Triggering TDR. @ kernel_gsp.c:2288"
- id: nvidia-gsp-heartbeat
  from: "NVRM:"
  has: [GSP RM heartbeat timed out, LibOS heartbeat timed out]
  kind: gpu-firmware-error
  severity: info
  device: nvidia
  unlessFailed: *causes
  advice: Nothing, if the GPU works, since some drivers log this after every idle spell.
  sample: "NVRM: GPU0 _kgspRpcRecvPoll: GSP RM heartbeat timed out"
- id: gpu-inaccessible
  from: ["nvidia ", "amdgpu "]
  has: [", device inaccessible", config space inaccessible]
  kind: gpu-unreachable
  severity: failed
  live: info
  unlessFailed: [xid, nvidia-off-bus, amd-off-bus]
  advice: *lost
  sample: "nvidia 0000:18:00.0: Unable to change power state from D3cold to D0, device inaccessible"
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

# Before amdgpu's own messages, which it would pass for.
- id: gpu-iommu-fault
  from: ["nvidia ", "amdgpu "]
  has: "AMD-Vi: Event logged ["
  kind: iommu-fault
  severity: degraded
  advice: &iommu >-
    The IOMMU blocked the device's DMA, so jobs may hang or get wrong data. For peer-to-peer traffic on bare metal, boot
    with iommu=pt and turn ACS off. In a VM, check the host's settings.
  sample: "nvidia 0000:18:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0021 address=0xb0139068 flags=0x0020]"
- id: iommu-fault
  from: ["DMAR: [DMA ", "DMAR:[DMA ", "AMD-Vi: Event logged [", "IO_PAGE_FAULT device=", "arm-smmu-v3 arm-smmu-v3"]
  has: [Request device, device=, "client: "]
  regex: (?:Request device \[|device=|client:\s)(?<pci>(?:\p{XDigit}{4}:)?(?:0x)?\p{XDigit}{2}:(?:0x)?\p{XDigit}{2}\.[0-7])
  # Chipsets and BMCs cause these on many sound machines.
  cases:
    - {when: gpu, kind: iommu-fault, severity: degraded, advice: *iommu}
    - {when: unknown-card, count: 2, kind: iommu-fault, severity: degraded, advice: *iommu}
  sample: "DMAR: [DMA Write NO_PASID] Request device [18:00.0] fault addr 0xb0139000 [fault reason 0x05] PTE Write access is not set"
# Before Linux 6.14 an SMMU does not name the device.
- id: smmu-event
  from: "arm-smmu-v3 arm-smmu-v3"
  has: " received:"
  regex: event 0x1[0-3] received
  kind: iommu-fault
  severity: degraded
  device: SMMU
  count: 10
  window: 10m
  unlessSeen: iommu-fault
  advice: *iommu
  sample: "arm-smmu-v3 arm-smmu-v3.5.auto: event 0x10 received:"

# BARs 0 to 5 are a device's own memory. The ROM, I/O ports, virtual functions and bridge windows are often left out.
- id: bar-unassigned
  from: "pci "
  has: failed to assign
  regex: ':\sBAR (?<part>[0-5])(?:: failed to assign \[mem| \[mem [^]]*]: failed to assign)'
  cases:
    - {when: gpu, kind: gpu-bar-unassigned, severity: failed, live: info, advice: *bar}
  sample: "pci 0000:18:00.0: BAR 2 [mem size 0x2000000000 64bit pref]: failed to assign"
- id: bar-assigned
  from: ["pci ", "nvidia ", "amdgpu "]
  has: ": assigned"
  regex: ':\sBAR (?<part>[0-5])(?:: assigned \[mem| \[mem [^]]*]: assigned)'
  cancels: [bar-unassigned]
  sample: "pci 0000:18:00.0: BAR 2 [mem 0x22000000000-0x23fffffffff 64bit pref]: assigned"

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
- id: bridge-link-lost
  from: pcieport
  has: ["(Fatal)", "DPC: containment event"]
  # A root port also reports errors that have happened further down, and cut off less.
  regex: ^pcieport (\S+\.\d):.*(?:severity=Uncorrect\w+ \(Fatal\)|containment event|\(Fatal\) error (?:message )?received(?::| from) \1)
  kind: pcie-error
  severity: degraded
  advice: &bridge Find the device behind this bridge with 'lspci -t'. If jobs use it, drain the node and reboot it.
  cases:
    - when: above-gpu
      kind: gpu-bridge-error
      severity: failed
      until: gpu-works
      advice: >-
        The link to a GPU went down under its driver. Drain the node and reboot it. If it happens again, reseat the GPU
        and check its riser.
  sample: "pcieport 0000:17:00.0: PCIe Bus Error: severity=Uncorrectable (Fatal), type=Transaction Layer, (Requester ID)"
- id: bridge-fatal
  from: pcieport
  has: ["(Fatal)", device recovery failed, "DPC: unmasked uncorrectable", "DPC: ERR_FATAL"]
  kind: pcie-error
  severity: degraded
  unlessFailed: [bridge-link-lost]
  advice: *bridge
  sample: "pcieport 0000:17:00.0: AER: device recovery failed"
- id: bridge-error
  from: pcieport
  has: "PCIe Bus Error: severity="
  kind: pcie-error
  severity: info
  advice: If there are many, find the device behind this bridge with 'lspci -t' and reseat it.
  sample: "pcieport 0000:17:00.0: PCIe Bus Error: severity=Correctable, type=Data Link Layer, (Transmitter ID)"

- id: edac-uncorrected
  from: EDAC MC
  has: " UE "
  regex: '^EDAC MC\d+: \d+ UE (?:.{0,200}? )?on (?<device>[^(]{1,100}?) ?(?:\(|$)'
  kind: memory-error
  severity: failed
  until: repaired
  lasts: 24h
  advice: &dimm Data in host memory was lost. Drain the node and have this DIMM replaced. The BMC's event log names its slot.
  sample: "EDAC MC2: 1 UE memory read error on CPU_SrcID#0_MC#2_Chan#1_DIMM#0 (channel:1 slot:0 page:0x5d21a offset:0x80 grain:32)"
# The rate is mcelog's default for one DIMM.
- id: edac-corrected
  from: EDAC MC
  has: " CE "
  regex: '^EDAC MC\d+: (?<times>\d{1,9}) CE (?:.{0,200}? )?on (?<device>[^(]{1,100}?) ?(?:\(|$)'
  kind: memory-error-rate
  severity: degraded
  count: 10
  window: 24h
  lasts: 24h
  live: info
  advice: &worn No data was lost, but such a DIMM often fails later. Have it replaced at the next chance.
  sample: "EDAC MC0: 1 CE on mc#0csrow#2channel#1 (csrow:2 channel:1 page:0x41c07 offset:0x2c0 grain:64 syndrome:0x12)"
- id: firmware-memory-fatal
  from: &record "[Hardware Error]: event severity: "
  has: "section_type: memory error"
  regex: "event severity: fatal"
  kind: memory-error
  severity: failed
  device: memory
  live: degraded
  lasts: 24h
  advice: *dimm
  sample: |-
    [Hardware Error]: event severity: fatal
    [Hardware Error]:   section_type: memory error
- id: firmware-memory-uncorrected
  from: *record
  has: "section_type: memory error"
  regex: "event severity: recoverable"
  kind: memory-error
  severity: failed
  device: memory
  until: repaired
  lasts: 24h
  advice: *dimm
  sample: |-
    {2}[Hardware Error]: event severity: recoverable
    {2}[Hardware Error]:   section_type: memory error
- id: firmware-memory-corrected
  from: *record
  has: "section_type: memory error"
  regex: "event severity: corrected"
  kind: memory-error-rate
  severity: degraded
  device: memory
  count: 10
  window: 24h
  lasts: 24h
  advice: *worn
  sample: |-
    {2}[Hardware Error]: event severity: corrected
    {2}[Hardware Error]:   section_type: memory error
# Many sound Intel machines show such a record, marked fatal, at every boot.
- id: firmware-crash-log
  from: *record
  has: [Firmware Error Record Reference, 81212a96-09ed-4996-9471-8d729c8e69ed]
  kind: hardware-error
  severity: info
  device: firmware
  advice: Nothing, unless the last boot ended by itself. Only the machine's vendor can read this record.
  sample: |-
    [Hardware Error]: event severity: fatal
    [Hardware Error]:   section_type: Firmware Error Record Reference
- id: firmware-fatal
  from: *record
  has: "event severity: fatal"
  kind: hardware-error
  severity: failed
  device: firmware
  live: degraded
  lasts: 24h
  advice: This error stopped the machine. The BMC's event log says more. Have the part reseated, and replaced if it happens again.
  sample: "[Hardware Error]: event severity: fatal"
- id: firmware-recoverable
  from: *record
  has: "event severity: recoverable"
  kind: hardware-error
  severity: degraded
  device: firmware
  advice: The error was not corrected, and the kernel went on. If it recurs, read the BMC's event log and have the part reseated.
  sample: "{2}[Hardware Error]: event severity: recoverable"
- id: firmware-corrected
  from: *record
  has: "event severity: corrected"
  kind: hardware-error
  severity: degraded
  device: firmware
  count: 100
  window: 10m
  advice: No data was lost. If there are many, have the part reseated.
  sample: "{2}[Hardware Error]: event severity: corrected"
- id: page-poisoned
  from: ["Memory failure: ", "MCE 0x", "MCE: Killing ", "mce: Uncorrected hardware memory error", EDAC skx MC, EDAC sbridge MC, EDAC i10nm MC]
  has: [recovery action for, hardware memory, already hardware poisoned, Machine Check]
  regex: '^(?!EDAC)|Bank \d+: [bf]\p{XDigit}{15}'
  kind: memory-error
  severity: failed
  live: degraded
  device: memory
  until: repaired
  lasts: 24h
  unlessFailed: [edac-uncorrected, firmware-memory-uncorrected]
  advice: Data in memory was lost. Drain the node, find the DIMM in the BMC's event log and have it replaced.
  sample: "Memory failure: 0x5d21a: recovery action for dirty LRU page: Recovered"

# The first digit of a bank's status has the bits "valid", "overflow", "uncorrected" and "enabled". The second has
# "processor context corrupt" as its 2, which no running kernel survives.
- id: machine-check-fatal
  from: &mce ["mce: [Hardware Error]: CPU", "[Hardware Error]: CPU"]
  regex: 'CPU[ :](?<device>\d+)(?:: Machine Check[^:]*: \w+ Bank \d+: | [^]]*_STATUS\[[^]]*]: 0x)[bf][2367abef]\p{XDigit}{14}'
  kind: machine-check
  severity: failed
  device: CPU {}
  live: degraded
  lasts: 24h
  advice: &cpu >-
    A processor met an error that it could not correct. The BMC's event log names the part. Have the processor or the
    DIMM replaced if it happens again.
  sample: "mce: [Hardware Error]: CPU 12: Machine Check: 0 Bank 5: bea0000000000108"
- id: machine-check-uncorrected
  from: *mce
  regex: 'CPU[ :](?<device>\d+)(?:: Machine Check Exception: \w+ Bank \d+: | [^]]*_STATUS\[[^]]*]: 0x)[bf]\p{XDigit}{15}'
  kind: machine-check
  severity: failed
  device: CPU {}
  until: repaired
  lasts: 24h
  unlessFailed: [edac-uncorrected, firmware-memory-uncorrected]
  advice: *cpu
  sample: "mce: [Hardware Error]: CPU 12: Machine Check Exception: 7 Bank 1: bd80000000100134"
# Bad data that nothing has used yet.
- id: machine-check-deferred
  from: *mce
  regex: 'CPU[ :](?<device>\d+)(?:: Machine Check: \w+ Bank \d+: [bf]\p{XDigit}{15}| [^]]*_STATUS\[[^]]*UECC)'
  kind: machine-check
  severity: degraded
  device: CPU {}
  lasts: 24h
  unlessFailed: [edac-uncorrected, firmware-memory-uncorrected]
  advice: *cpu
  sample: "[Hardware Error]: CPU:0 (19:11:1) MC21_STATUS[-|-|MiscV|AddrV|-|-|SyndV|UECC|Deferred|-|-]: 0x9c2030000000011b"
# Firmware leaves errors that are not enabled behind at every boot of some machines.
- id: machine-check-leftover
  from: *mce
  regex: 'CPU (?<device>\d+): Machine Check: \w+ Bank \d+: [ae]\p{XDigit}{15}'
  kind: machine-check
  severity: info
  device: CPU {}
  advice: Nothing, if it was logged at boot and the last boot did not end by itself.
  sample: "mce: [Hardware Error]: CPU 0: Machine Check: 0 Bank 6: ee0000000040110a"
- id: machine-check-corrected
  from: *mce
  regex: 'CPU[ :](?<device>\d+)(?:: Machine Check| [^]]*_STATUS\[)'
  kind: machine-check
  severity: degraded
  device: CPU {}
  count: 10
  window: 24h
  lasts: 24h
  unlessSeen: edac-corrected
  advice: No data was lost. The BMC's event log or rasdaemon names the part. Have it replaced at the next chance.
  sample: "mce: [Hardware Error]: CPU 12: Machine Check: 0 Bank 6: cc400b0000041136"

- id: nvme-gone
  from: &nvme ["nvme nvme", "nvme "]
  has: [Disabling device after reset failure, Removing after probe failure]
  regex: &controller '^nvme (?<device>nvme\d+|\S+?): '
  kind: nvme-failed
  severity: failed
  live: info
  until: repaired
  lasts: 24h
  advice: The kernel has given up on this drive. Drain the node and power-cycle it. If the drive fails again, have it replaced.
  sample: "nvme nvme1: Disabling device after reset failure: -19"
- id: nvme-reset
  from: *nvme
  has: ["timeout, reset controller", "timeout, disable controller", controller is down, "Device not ready; aborting reset",
    "Device not ready; aborting init"]
  regex: *controller
  kind: nvme-failed
  severity: degraded
  advice: &drive The drive stopped answering for a while. Read its state with 'nvme smart-log', and update its firmware or have it replaced.
  sample: "nvme nvme1: I/O tag 52 (1034) opcode 0x2 (I/O Cmd) QID 7 timeout, reset controller"
- id: nvme-timeout
  from: *nvme
  has: ["timeout, aborting", "timeout, completion polled"]
  regex: *controller
  kind: nvme-failed
  severity: degraded
  count: 3
  window: 1h
  advice: *drive
  sample: "nvme nvme1: I/O 52 (Read) QID 7 timeout, aborting"
- id: nvme-ready
  from: *nvme
  has: default/read/poll queues
  regex: *controller
  mends: [nvme-gone]
  sample: "nvme nvme1: 64/0/0 default/read/poll queues"

- id: filesystem-stopped
  from: &filesystems ["EXT4-fs (", "EXT3-fs (", "XFS (", "BTRFS info (", "BTRFS: info ("]
  has: [emounting filesystem read-only, Shutting down filesystem, has been shut down due to, forced readonly]
  # A shutdown that someone has asked for is no fault.
  regex: '^[^(]*\((?:device )?(?<device>[\w-]{1,32})[^)]*\): (?!User initiated)'
  on: filesystem
  kind: filesystem-read-only
  severity: failed
  live: info
  until: reboot
  advice: The kernel stopped writing to it after an error. Drain the node, check the disk, and repair the filesystem.
  sample: "EXT4-fs (nvme0n1p2): Remounting filesystem read-only"
- id: filesystem-mounted
  from: *filesystems
  has: ["): mounted filesystem", Ending clean mount, Ending recovery, first mount of filesystem, has skinny extents, " r/w"]
  regex: '^[^(]*\((?:device )?(?<device>[\w-]{1,32})'
  mends: [filesystem-stopped, filesystem-damaged]
  sample: "XFS (dm-2): Ending clean mount"
- id: filesystem-damaged
  from: ["EXT4-fs error (", "XFS (", "BTRFS: error ("]
  has: [error (device, Corruption detected, Metadata corruption detected, metadata I/O error]
  regex: '^[^(]*\((?:device )?(?<device>[\w-]{1,32})'
  on: filesystem
  kind: disk-error
  severity: degraded
  lasts: 24h
  unlessFailed: [filesystem-stopped]
  advice: The filesystem has found damage, or could not reach its disk. Check the disk, then unmount and repair the filesystem.
  sample: "EXT4-fs error (device sda2): ext4_lookup:1855: inode #52117: comm find: deleted inode referenced: 52301"
- id: disk-io-error
  from: ["I/O error, dev ", "critical medium error, dev ", "device offline error, dev ", "blk_update_request: ", "print_req_error: ",
    "end_request: "]
  # Not a command that the disk lacks, nor the probe of a device that has no medium.
  regex: '(?:I/O|medium|offline) error, dev (?<device>[\w-]{1,32}), sector (?!0 op 0x0|\d+ op 0x[39]:)'
  on: disk
  kind: disk-error
  severity: degraded
  lasts: 24h
  advice: &disk A read or a write failed. Read the disk's state with smartctl or 'nvme smart-log', and have it replaced if this goes on.
  sample: "critical medium error, dev nvme0n1, sector 81250336 op 0x0:(READ) flags 0x0 phys_seg 1 prio class 2"
- id: disk-buffer-error
  from: "Buffer I/O error on dev"
  regex: 'on dev(?:ice)? (?<device>[\w-]{1,32}), logical block (?!0, async page read)'
  on: disk
  kind: disk-error
  severity: degraded
  count: 3
  window: 1h
  advice: *disk
  sample: "Buffer I/O error on dev md0, logical block 10156292, lost async page write"
- id: disk-no-path
  from: block nvme
  has: no available path
  regex: '^block (?<device>\w{1,32}):'
  kind: disk-error
  severity: degraded
  advice: *disk
  sample: "block nvme0n1: no available path - failing I/O"
- id: raid-member-failed
  from: md/raid
  has: Disk failure on
  regex: 'Disk failure on (?<device>[\w-]{1,32})'
  on: disk
  kind: disk-error
  severity: degraded
  until: repaired
  lasts: 24h
  advice: The array has dropped this disk. See /proc/mdstat, and have the disk replaced.
  sample: "md/raid1:md0: Disk failure on nvme1n1p2, disabling device."

- id: file-server-back
  from: ["nfs: server ", "Lustre: "]
  has: [" OK", Connection restored to]
  regex: '(?:^nfs: server |restored to .{0,100}\(at )(?<device>[^\s)]{1,100})(?: OK|\))'
  mends: [nfs-silent, lustre-silent]
  sample: "nfs: server files1 OK"
- id: nfs-silent
  from: "nfs: server "
  has: ["not responding, still trying", "not responding, timed out"]
  regex: '^nfs: server (?<device>\S{1,100})'
  kind: file-server-silent
  severity: info
  advice: &server Look at the server and the network to it, not at this node, unless no other node has logged this.
  sample: "nfs: server files1 not responding, still trying"
- id: lustre-silent
  from: ["Lustre: ", "LustreError: ", "LNet: ", "LNetError: "]
  has: [was lost, Timed out tx for, Timed out RDMA with, "failed: rc = -107", "failed: rc = -110"]
  regex: '(?:\(at|for|with|to node) (?<device>[\w.:]{1,46}@[a-z0-9]{1,16})'
  kind: file-server-silent
  severity: info
  advice: *server
  sample: "Lustre: work-OST0004-osc-ffff9a01: Connection to work-OST0004 (at 192.0.2.14@o2ib) was lost; in progress operations using this service will wait for recovery to complete"

- id: oops-in-nvidia
  from: &oops ["BUG: unable to handle ", "BUG: kernel NULL pointer", "kernel BUG at ", "Unable to handle kernel ", "Oops: ",
    "Internal error: ", general protection fault, "invalid opcode: ", "divide error: ", "divide_error: ", "stack segment: ",
    "stack guard page: ", "double fault: ", "int3: "]
  # Only the kernel's own faults are numbered. A program's have the same names.
  regex: &numbered '^(?:BUG|kernel BUG|Unable)|\[#\d+]'
  trace: true
  in: &nvidia [nvidia, nv_peer_mem]
  kind: gpu-driver-crash
  severity: failed
  device: nvidia
  until: gpu-works
  advice: &crash The driver may hold its locks for good. Drain the node and reboot it. If it happens again, try another driver version.
  sample: |-
    BUG: kernel NULL pointer dereference, address: 0000000000000058
    RIP: 0010:_nv012345rm+0x2c/0x130 [nvidia]
- id: oops-in-amdgpu
  from: *oops
  regex: *numbered
  trace: true
  in: [amdgpu]
  kind: gpu-driver-crash
  severity: failed
  device: amdgpu
  until: amd-gpu-works
  advice: *crash
  sample: |-
    Oops: 0000 [#1] SMP NOPTI
    RIP: 0010:amdgpu_vm_bo_update+0x5a/0x6c0 [amdgpu]
- id: oops
  from: *oops
  regex: *numbered
  trace: true
  kind: kernel-crash
  severity: degraded
  device: kernel
  lasts: 24h
  advice: The kernel killed a task after an error of its own, and may be unstable. Save the log, and reboot the node at the next chance.
  sample: "general protection fault, probably for non-canonical address 0xdead000000000108: 0000 [#1] SMP NOPTI"
- id: panic-ordered
  from: &panic "Kernel panic - not syncing"
  has: sysrq triggered crash
  kind: kernel-crash
  severity: info
  device: kernel
  advice: Nothing. Someone crashed the kernel on purpose.
  sample: "Kernel panic - not syncing: sysrq triggered crash"
- id: panic
  from: *panic
  trace: true
  kind: kernel-crash
  severity: failed
  device: kernel
  unlessFailed: [firmware-fatal, firmware-memory-fatal, machine-check-fatal, oops-in]
  advice: The node went down. The lines before this one and the BMC's event log say why. Test the node before it takes jobs again.
  sample: "Kernel panic - not syncing: Fatal exception in interrupt"
# Pstore raises this one too.
- id: last-boot-panicked
  from: "x86/amd: Previous system reset reason"
  has: [sync flood, thermal]
  # All ones is a failed read, for which the kernel lists every reason.
  regex: '\[0x(?!ffffffff)'
  kind: last-boot-crashed
  severity: degraded
  device: kernel
  lasts: 24h
  advice: The node is up again. Read the BMC's event log, and any record in /sys/fs/pstore or /var/lib/systemd/pstore.
  sample: "x86/amd: Previous system reset reason [0x08000800]: an uncorrected error caused a data fabric sync flood event"

- id: stall-in-nvidia
  from: &stalls ["INFO: task ", "watchdog: BUG: soft lockup", "NMI watchdog: BUG: soft lockup", "BUG: soft lockup", "rcu: INFO: rcu_",
    "INFO: rcu_"]
  has: &stalled [for more than, soft lockup, detected stall]
  trace: true
  in: *nvidia
  kind: gpu-driver-stuck
  severity: degraded
  device: nvidia
  selfHealing: true
  unlessFailed: [xid, nvidia-off-bus, oops-in-nvidia]
  advice: A task has been stuck inside NVIDIA's driver. If 'nvidia-smi' hangs or the task cannot be killed, drain the node and reboot it.
  sample: |-
    INFO: task python3:5120 blocked for more than 122 seconds.
     os_acquire_rwlock_write+0x35/0x60 [nvidia]
- id: stall-on-file-server
  from: "INFO: task "
  has: *stalled
  trace: true
  in: [nfs, sunrpc, lustre, ptlrpc, obdclass, osc, mdc, lov, ceph, cifs, fuse, mmfs, beegfs, wekafs]
  kind: file-server-silent
  severity: info
  device: network filesystem
  advice: *server
  sample: |-
    INFO: task python3:5120 blocked for more than 122 seconds.
     rpc_wait_bit_killable+0x11/0x70 [sunrpc]
- id: stall
  from: *stalls
  has: *stalled
  trace: true
  kind: kernel-stall
  severity: degraded
  device: kernel
  count: 3
  window: 2h
  lasts: 2h
  advice: A job that is short of memory or writes a lot can cause this. If it goes on under other jobs, read the call traces and reboot the node.
  sample: "watchdog: BUG: soft lockup - CPU#7 stuck for 26s! [python3:5120]"
# Interrupts were off for ten seconds, which a job cannot bring about.
- id: hard-lockup
  from: ["NMI watchdog: Watchdog detected", "watchdog: Watchdog detected", "Watchdog detected hard", "watchdog: CPU"]
  has: [hard LOCKUP, Hard LOCKUP]
  trace: true
  kind: kernel-stall
  severity: degraded
  device: kernel
  lasts: 24h
  advice: A processor stopped answering, which points to a driver, the firmware or the hardware. Read the call trace, and reboot the node.
  sample: "NMI watchdog: Watchdog detected hard LOCKUP on cpu 7"
