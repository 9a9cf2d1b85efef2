# Why a test of 'dcgmi diag' failed. The first entry that fits decides. Case and spaces do not count.
# An entry with no finding says that the test cannot tell.

- has: [row remapping failed]
  finding: [gpu-memory-failed, failed, nvidia]
  advice: Drain the node and run the vendor's field diagnostics. The GPU may have to be replaced.
- has: [pending retired page, row remappings are pending, pending page retirement]
  finding: [gpu-memory-pending, degraded, nvidia]
  advice: Jobs can still hit the bad memory. Reset the GPU when the node is next idle.
- has: [double-bit ECC, double bit ECC, uncorrectable ECC, uncontained error, memory mismatch, faulty memory elements, miscompare, retired pages]
  finding: [gpu-test-failed, failed, nvidia]
  advice: Drain the node, reset the GPU and repeat the test. If it fails again, tell the vendor.
- has: [rows were remapped]
  finding: [gpu-ecc, info, nvidia]
  advice: Nothing. The bad memory is out of use. Tell the vendor if the number rises.
- has: [in a peer-to-peer test]
  finding: [gpu-test-failed, failed, nvidia]
  advice: Copies between GPUs lose data. Run 'rackmedic check' as root on the node, which looks at ACS and the IOMMU.
- has: [NvLink errors]
  finding: [nvlink-errors, degraded, nvidia]
  advice: Reset the GPUs and repeat the test. If the errors return, have the NVLink hardware inspected.
- has: [Detected fatal errors on NvSwitch]
  finding: [nvswitch-sxid, failed, nvswitch]
  advice: Drain the node, and reset its GPUs and NVSwitches or reboot it.
- has: [corrupt InfoROM]
  finding: [gpu-firmware-error, degraded, nvidia]
  advice: Power-cycle the node, and tell the vendor if the InfoROM stays corrupt.
- has: [is currently down, NvLinks are up out of the expected]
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
- has: [is running at PCI link]
  advice: some slots and VMs are built that way, so run 'rackmedic check' on the node
- has: [out of memory, MCUTIL, Couldn't allocate at least, graphics processes, compute processes, busy or unavailable]
  advice: repeat the test when nothing else uses the GPU
- has: [did not reach desired, only achieved, minimum required bandwidth]
  advice: DCGM's targets do not fit every model, so compare with another node of this type
- has: [persistence mode]
  finding: [gpu-test-failed, info, nvidia]
  advice: The GPU is not at fault. Turn persistence mode on with 'nvidia-smi -pm 1', and repeat the test.
