# How each label of a fault trace is played on a simulated host. The labels are those of the
# InfiniteHBD trace (github.com/stepfun-ai/InfiniteHBD-Trace), which has no logs or readings.
#
# This table is model-labelled: a model chose the symptom that each label most likely stands for.
# So the benchmark shows which kinds of fault are covered, not detection on real hardware.
#
#   symptom  what the host then shows: see Symptom.java
#   log      what its kernel logs, in model-written lines of the form that the source has
#   finds    the findings that count as having found it
#   restsOn  the real message or file, and where it can be seen
#
# A label that is not listed shows nothing, and counts as missed.
rows:
  - class: GPU
    desc: GPU DBE(Double Bit ECC) > Threshold
    symptom: gpu-memory-errors
    log: ["NVRM: Xid (PCI:0000:18:00): 48, pid=4242, name=train, An uncorrectable double bit error (DBE) has been detected"]
    finds: [gpu-xid, gpu-ecc]
    restsOn: Xid 48 in github.com/NVIDIA/gpu-operator/issues/1146, and nvmlDeviceGetTotalEccErrors in nvml.h
  - class: GPU
    desc: GPU SBE(Single Bit ECC) > Threshold
    symptom: gpu-corrected-errors
    finds: [gpu-ecc-rate]
    restsOn: nvmlDeviceGetTotalEccErrors with NVML_MEMORY_ERROR_TYPE_CORRECTED, in nvml.h
  - class: GPU
    desc: GPU device unknow error
    symptom: gpu-unknown-error
    finds: [gpu-unresponsive]
    restsOn: '"Unable to determine the device handle ... Unknown Error" in github.com/NVIDIA/open-gpu-kernel-modules/issues/387'
  - class: GPU
    desc: GPU PCI link width low
    symptom: gpu-narrow
    finds: [pcie-narrow]
    restsOn: nvmlDeviceGetCurrPcieLinkWidth below nvmlDeviceGetMaxPcieLinkWidth, in nvml.h
  - class: GPU
    desc: GPU xid Error
    symptom: gpu-fails-tests
    log: ["NVRM: Xid (PCI:0000:18:00): 119, pid=4242, name=train, Timeout waiting for RPC from GSP"]
    finds: [gpu-xid]
    restsOn: Xid 119 in github.com/NVIDIA/open-gpu-kernel-modules/issues/446. The trace does not say which Xid it was.
  - class: GPU
    desc: nvidia-smi Timeout
    symptom: driver-hung
    finds: [driver-hung]
    restsOn: nvidia-smi that never returns, in github.com/NVIDIA/open-gpu-kernel-modules/issues/971
  - class: GPU
    desc: GPU Lost
    symptom: gpu-off-the-bus
    log: ["NVRM: Xid (PCI:0000:38:00): 79, pid=4242, name=train, GPU has fallen off the bus."]
    finds: [gpu-lost, gpu-xid]
    restsOn: Xid 79 in github.com/wilicc/gpu-burn/issues/1, and NVML_ERROR_GPU_IS_LOST in nvml.h
  - class: GPU
    desc: GPU device not found
    symptom: gpu-absent
    finds: [gpu-lost]
    restsOn: A folder missing from /sys/bus/pci/devices, which Linux describes in Documentation/PCI/sysfs-pci.rst
  - class: GPU
    desc: GPU Temperature High
    symptom: gpu-hot
    finds: [gpu-slowdown]
    restsOn: nvmlClocksThrottleReasonHwThermalSlowdown in nvml.h
  - class: GPU
    desc: GPU P2P Bandwidth Low
    symptom: none
    restsOn: Only a benchmark measures it, such as p2pBandwidthLatencyTest in github.com/NVIDIA/cuda-samples
  - class: GPU
    desc: Silent Data Corruption
    symptom: gpu-fails-tests
    finds: [gpu-test-failed]
    restsOn: Only a test of results shows it, as in github.com/wilicc/gpu-burn. No test is scheduled here.
  - class: Parameter Plane Cable
    desc: Link Down
    symptom: port-down
    finds: [port-down]
    restsOn: A port's state and phys_state, in Linux's Documentation/ABI/stable/sysfs-class-infiniband
  - class: Change
    desc: Y-cables Taken offline
    symptom: port-down
    finds: [port-down]
    restsOn: The same files. The cable was pulled on purpose, which the node cannot know.
  - class: Change
    desc: Remote Optical Module Failure
    symptom: port-down
    finds: [port-down]
    restsOn: The same files
  - class: NIC
    desc: NIC Link Speed low
    symptom: port-slow
    finds: [port-slow]
    restsOn: A port's rate, in Linux's Documentation/ABI/stable/sysfs-class-infiniband
  - class: NIC
    desc: NIC Lost
    symptom: adapter-absent
    finds: [hca-missing, port-down]
    restsOn: Folders missing from /sys/bus/pci/devices and /sys/class/infiniband
  - class: NIC
    desc: NIC PCI link Width low
    symptom: adapter-narrow
    finds: [pcie-narrow]
    restsOn: current_link_width, in Linux's drivers/pci/pci-sysfs.c
  - class: NIC
    desc: Rnic Gid Error
    symptom: gid-lost
    finds: [roce-gid-lost]
    restsOn: "An empty entry under a port's gids, in Linux's Documentation/ABI/stable/sysfs-class-infiniband"
  - class: Fan
    desc: Speed Critical (Sensor)
    symptom: fan-stopped
    finds: [fan-failed]
    restsOn: '"Lower Critical going low" in ipmitool''s include/ipmitool/ipmi_sel.h'
  - class: Fan
    desc: Redundancy Lost
    symptom: fans-not-redundant
    finds: [redundancy-lost]
    restsOn: '"Redundancy Lost" in the same file'
  - class: Power Supply
    desc: Power Supply Failure detected
    symptom: supply-failed
    finds: [power-supply-failed]
    restsOn: '"Failure detected" of sensor type 8, in the same file'
  - class: Power Supply
    desc: Redundancy Lost
    symptom: supplies-not-redundant
    finds: [redundancy-lost]
    restsOn: '"Redundancy Lost" in the same file'
  - class: Motherboard Battery
    desc: Low
    symptom: battery-low
    finds: [battery-low]
    restsOn: '"Low" of sensor type 0x29, in the same file'
  - class: CPU
    desc: Machine Check Exception ( Uncorrectable )
    symptom: machine-check
    finds: [machine-check]
    restsOn: '"Uncorrectable machine check exception" in the same file'
  - class: CPU
    desc: Configuration Error
    symptom: cpu-misconfigured
    finds: [board-fault]
    restsOn: '"Configuration Error" of sensor type 7, in the same file'
  - class: RAID Card
    desc: Bus Correctable error
    symptom: bus-error-corrected
    finds: [bus-error]
    restsOn: '"Bus Correctable error" in the same file'
  - class: Riser Card
    desc: RiserCard Fault
    symptom: riser-fault
    finds: [board-fault]
    restsOn: '"Fault Status" of sensor type 0x21, in the same file'
  - class: Software Tool
    desc: Kubelet Date Absent
    symptom: kubelet-dead
    finds: [daemon-down]
    restsOn: "No process whose /proc/PID/comm is kubelet: see proc(5). The label may also mean a kubelet that runs and is silent."
  - class: File System
    desc: FS Readonly
    symptom: root-read-only
    log: ["EXT4-fs (nvme0n1p2): Remounting filesystem read-only"]
    finds: [filesystem-read-only]
    restsOn: '"Remounting filesystem read-only" in Linux''s fs/ext4/super.c, and the options in /proc/PID/mountinfo'
  - class: File System
    desc: "FS: Multiple Disk FS Error"
    symptom: none
    log: ["EXT4-fs error (device nvme1n1): ext4_lookup:1855: inode #131074: comm train: deleted inode referenced: 131080"]
    finds: [disk-error]
    restsOn: '"EXT4-fs error" in Linux''s fs/ext4/super.c'
  - class: Motherboard
    desc: Motherboard Failed
    symptom: host-dead
    finds: [node-dead]
    restsOn: Slurm's "Not responding", under SlurmdTimeout in slurm.conf(5)
  - class: System Crash
    desc: Server down
    symptom: host-dead
    finds: [node-dead]
    restsOn: The same
  - class: Operating System
    desc: Kernel Panic
    symptom: host-dead
    finds: [node-dead]
    restsOn: The same. With kernel.panic at its default of 0, Linux does not reboot by itself.
  - class: Firmware
    desc: Firmware mismatch
    symptom: none
    restsOn: The trace does not say whose firmware, so nothing is shown.

  # These name no cause.
  - {class: Unknown Error, desc: Unknown Error, symptom: taken-out, restsOn: The label}
  - {class: Stress Test Failure, desc: Unknown Error, symptom: taken-out, restsOn: The label}
  - {class: Other Failures, desc: Unknown Error, symptom: taken-out, restsOn: The label}
  - {class: Training Task Troubleshooting, desc: Suspect Machine Offline, symptom: taken-out, restsOn: The label}
  - {class: Test, desc: Temporarily Offline, symptom: taken-out, restsOn: The label}
