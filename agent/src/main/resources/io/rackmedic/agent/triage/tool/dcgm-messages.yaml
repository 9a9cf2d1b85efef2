# Why a test of 'dcgmi diag' failed. The first entry that fits decides. Case and spaces do not count.
# An entry with no finding says that the test cannot tell.

- has: [uncorrectable remapped rows, row remapping failure, failed row remap, had uncorrectable memory errors and row remapping failed]
  finding: [gpu-memory-failed, failed, nvidia]
  advice: Drain the node and run the vendor's field diagnostics. The GPU may have to be replaced.
- has: [pending retired page, pending row remap, row remappings are pending, pending page retirement]
  finding: [gpu-memory-pending, degraded, nvidia]
  advice: Jobs can still hit the bad memory. Reset the GPU when the node is next idle.
- has: [double-bit ECC, double bit ECC, uncorrectable ECC, uncontained error, memory mismatch, faulty memory elements, miscompare, NaN memory elements, retired pages]
  finding: [gpu-test-failed, failed, nvidia]
  advice: Drain the node, reset the GPU and repeat the test. If it fails again, tell the vendor.
- has: [corrupt InfoROM]
  finding: [gpu-firmware-error, degraded, nvidia]
  advice: Power-cycle the node, and tell the vendor if the InfoROM stays corrupt.
- has: [is currently down]
  finding: [nvlink-down, failed, nvidia]
  advice: Drain the node and reset its GPUs. If the links stay down, have the NVLink hardware inspected.
- has: [system not yet initialized, fabric manager]
  finding: [fabric-not-ready, failed, nvidia]
  advice: Look at Fabric Manager's log, /var/log/fabricmanager.log.
- has: [thermal violation, thermal slowdown, HW slowdown, power brake, exceeded user-specified maximum allowed temperature]
  finding: [gpu-slowdown, degraded, nvidia]
  advice: Check the fans, the airflow and the power supplies.
- has: [PCIe replay]
  finding: [pcie-replays, degraded, nvidia]
  advice: When the node is next idle, reseat the card and check its riser.
- has: [is running at PCI link width]
  finding: [pcie-narrow, degraded, nvidia]
  advice: Reseat the card and check its riser, unless the slot is wired that way.
- has: [out of memory, MCUTIL, minimum allocation, graphics processes, compute processes, busy or unavailable]
  advice: repeat the test when nothing else uses the GPU
- has: [did not reach desired, did not reach the desired, only achieved, less than the minimum required, below the threshold]
  advice: DCGM's targets do not fit every model, so compare with another node of this type
- has: [persistence mode]
  finding: [gpu-test-failed, info, nvidia]
  advice: The GPU is not at fault. Turn persistence mode on with 'nvidia-smi -pm 1', and repeat the test.
