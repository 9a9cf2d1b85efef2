# What tools and daemons say in one line. The first entry that fits a line takes it.
#
#   has       the line must hold one of these, each of four characters or more
#   regex     and this, if it is given. It may name the groups "device" and "code".
#   finding   the kind, the severity, and the device if the line names none
#   advice    with no finding, it says why the message cannot tell. With neither, all is well.
#   clears    the messages that are over if they came earlier
#   explains  the messages that add nothing to it

- id: no-handle
  source: nvidia-smi
  has: [Unable to determine the device handle for]
  regex: 'handle for (?:GPU|gpu) ?(?:\d{1,2}: )?(?<device>\p{XDigit}{4,8}:\p{XDigit}{2}:\p{XDigit}{2}\.\d)?.{0,20}(?:Unknown Error|GPU is lost|Not Found)'
  finding: [gpu-lost, failed, nvidia]
  advice: Drain the node and reboot it. If it happens again, have the GPU's seating and power checked.
  explains: [no-devices]
- id: library-mismatch
  source: nvidia-smi
  has: ['NVML: Driver/library version mismatch', 'nvml error: driver/library version mismatch']
  finding: [driver-mismatch, failed, nvidia]
  advice: The driver was upgraded under the loaded module. Drain the node, then reload the NVIDIA modules or reboot.
- id: no-driver
  source: nvidia-smi
  has: [NVIDIA-SMI has failed because it could]
  finding: [module-missing, failed, nvidia]
  advice: Run 'rackmedic check' on the node, which says why the driver is not loaded.
- id: inforom
  source: nvidia-smi
  has: [infoROM is corrupted]
  regex: 'corrupted(?: at gpu (?<device>\p{XDigit}{4,8}:\p{XDigit}{2}:\p{XDigit}{2}\.\d))?'
  finding: [gpu-firmware-error, degraded, nvidia]
  advice: The GPU cannot keep its record of bad memory. Power-cycle the node, and tell the vendor if the warning stays.
- id: no-devices
  source: nvidia-smi
  has: [No devices were found, Failed to initialize NVML, Unable to determine the device handle for]
  advice: a container or a job with no access to the GPUs gets this too; run 'rackmedic check' on the host

- id: no-nvswitch
  source: fabric-manager
  has: [NV_WARN_NOTHING_TO_DO]
  regex: 'NVSwitch'
  finding: [service-down, info, nvidia-fabricmanager]
  advice: The driver sees no NVSwitch. If the node has none, it needs no Fabric Manager, so disable the service.
  explains: [service-failed, error]
- id: version
  source: fabric-manager
  has: [driver interface version]
  regex: 'fabric manager.{0,99} match with'
  finding: [driver-mismatch, failed, nvidia-fabricmanager]
  advice: Install the Fabric Manager that has exactly the driver's version, and start it.
  explains: [service-failed]
- id: fatal-sxid
  source: fabric-manager
  has: [detected NVSwitch fatal error]
  regex: 'error (?<code>\d{1,6})(?:.{0,60} bus id (?<device>\p{XDigit}{4,8}:\p{XDigit}{2}:\p{XDigit}{2}\.\d))?'
  finding: [nvswitch-sxid, failed, nvswitch]
  advice: Drain the node, and reset its GPUs and NVSwitches or reboot it. If it happens again, tell the vendor.
  explains: [error]
- id: other-sxid
  source: fabric-manager
  has: [detected NVSwitch non-fatal error]
  regex: 'error (?<code>\d{1,6})(?:.{0,60} bus id (?<device>\p{XDigit}{4,8}:\p{XDigit}{2}:\p{XDigit}{2}\.\d))?'
  finding: [nvswitch-sxid, info, nvswitch]
  advice: Nothing, unless jobs fail. Give triage the kernel log too, which has the details.
- id: fabric-failed
  source: fabric-manager
  has: [supported system topology, aborting fabric manager, NVLink initialization failed, failed to train, not trained to, failed to find the GPU handle, GPUs and NVSwitches must be reset]
  regex: 'NVSwitch|NVLink|fabric manager|multicast'
  finding: [fabric-not-ready, failed, nvidia-fabricmanager]
  advice: Check with 'lspci' that all GPUs and NVSwitches are there. Stop Fabric Manager, reset the GPUs and start it again, or reboot.
  explains: [service-failed, error]
- id: configured
  source: fabric-manager
  has: [Successfully configured all the available]
  clears: [version, fabric-failed, service-failed, error]
- id: service-failed
  source: fabric-manager
  has: [fabricmanager, Failed to start NVIDIA fabric manager]
  regex: 'fabricmanager\.service(?:: Failed|.{0,40}FAILURE| failed)|failed! Exit code|Failed to start NVIDIA'
  advice: Fabric Manager did not start, which matters only with NVSwitches; give triage 'journalctl -u nvidia-fabricmanager'
- id: error
  source: fabric-manager
  has: ['[ERROR] [tid ', NVSwitch driver failed with error, failed to acquire required privileges to access NVSwitch, fabric manager config file item]
  advice: triage does not know whether this error of Fabric Manager harms jobs; run 'rackmedic check' on the node
- id: routine
  source: fabric-manager
  has: ['[INFO] [tid ', '[WARNING] [tid ', Fabric Manager version]

- id: dcgm-not-run
  source: dcgmi
  has: [Unable to complete diagnostic, unable to establish a connection to the specified host, Unable to connect to host engine]
  advice: the diagnostic did not run; check that nv-hostengine runs, and repeat it
