# What jobs write when they fail. The first entry that fits a line takes it.
#
#   has      the line must hold one of these, each of four characters or more
#   regex    and this, if it is given. A group called "host" names the host.
#   role     see Role.java
#   blame    node, job or set-up. With none, the message cannot tell.
#   finding  the kind, the severity, and the device if the line names no port
#   traits   generic            other programs write it too, so it does not make a text a job's log
#            exception          it counts only at the end of a traceback
#            traceback          it begins one
#            ignored-traceback  the next one ended nothing
#            elsewhere          it is not about the host that wrote it
#            unsure             the node may be at fault all the same
#            placement          it tells where a rank runs
#            port-down, port-up a port went down, or came back

# Faults of a node.
- id: ecc
  has: [uncorrectable ECC error encountered, cudaErrorECCUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE]
  role: proof
  blame: node
  finding: [gpu-ecc, failed, nvidia]
  summary: A GPU had an uncorrectable memory error.
  next: Drain the node and run 'rackmedic check' on it. The GPU needs a reset, and perhaps replacing.
- id: nvlink
  has: [uncorrectable NVLink error, cudaErrorNvlinkUncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE]
  role: proof
  blame: node
  finding: [nvlink-errors, failed, nvidia]
  summary: An NVLink had an uncorrectable error.
  next: Drain the node and run 'rackmedic check' on it. Its kernel log names the GPU or the NVSwitch.
- id: system-not-ready
  has: [system not yet initialized, cudaErrorSystemNotReady, CUDA_ERROR_SYSTEM_NOT_READY]
  role: proof
  blame: node
  finding: [fabric-not-ready, failed, nvidia]
  summary: CUDA could not start, because the node's NVLink fabric is not ready (error 802).
  next: Run 'systemctl status nvidia-fabricmanager' on the node. It must run, in the driver's version.
- id: gpu-lost
  has: [GPU is lost, NVMLError_GpuIsLost, NVML_ERROR_GPU_IS_LOST]
  regex: 'NCCL|NVMLError|nvml[A-Z]|NVML_ERROR'
  role: proof
  blame: node
  finding: [gpu-lost, failed, nvidia]
  summary: A GPU fell off the bus.
  next: Drain the node and reboot it. If it happens again, have the GPU's seating and power checked.
- id: library-mismatch
  has: [Driver/library version mismatch, RM has detected an NVML/RM version mismatch]
  regex: 'NCCL|NVMLError|nvmlInit'
  role: cause
  blame: node
  finding: [driver-mismatch, failed, nvidia]
  summary: NVIDIA's libraries are of another version than the loaded driver.
  next: Run 'rackmedic check' on the node. After an upgrade, reload the NVIDIA modules or reboot.
- id: adapter-fatal
  has: [local catastrophic error]
  regex: 'NET/IB'
  role: proof
  blame: node
  finding: [hca-error, failed, rdma]
  summary: An RDMA adapter had a fatal error.
  next: Drain the node and run 'rackmedic check' on it. Its kernel log has the firmware's report.
- id: port-error
  has: [port error]
  regex: 'NET/IB.{0,60} async .{0,30}port error'
  role: cause
  blame: node
  traits: [port-down]
  finding: [port-down, degraded, rdma]
  summary: An RDMA port went down while the job ran.
  next: Run 'rackmedic check' on the node, and look at the port's cable and its switch port.
- id: port-active
  has: [port active]
  regex: 'NET/IB.{0,60} async .{0,30}port active'
  role: mark
  traits: [port-up]
- id: node-failure
  has: ['Node failure on ']
  regex: 'srun: .{0,20}Node failure on (?<host>[\w.-]{1,253})'
  role: proof
  blame: node
  traits: [elsewhere]
  finding: [node-dead, failed, node]
  summary: Slurm lost a node of the job.
  next: Run 'scontrol show node' on it, and give triage its last boot's log, 'journalctl -k -b -1'.
# The host in this message is the one that runs the batch script.
- id: unnamed-node-failure
  has: [DUE TO NODE FAILURE]
  role: cause
  blame: node
  traits: [elsewhere]
  finding: [node-dead, failed, node]
  summary: Slurm lost a node of the job, and does not say here which.
  next: Run 'sinfo -R', or look for the job in slurmctld's log.
- id: wrong-values
  has: [Out of bounds values]
  regex: 'Out of bounds values *: *[1-9]'
  role: proof
  blame: node
  traits: [elsewhere]
  finding: &wrong [gpu-test-failed, failed, nccl-tests]
  summary: &wrong-summary nccl-tests got wrong values, so data was corrupted on a GPU or on its way.
  next: &wrong-next Run the test on each node alone, and then in pairs. If all fail, try another version of NCCL.
- id: wrong-row
  has: &types ['  float  ', '  half  ', '  double  ', '  bfloat16  ', '  int8  ', '  int32  ', '  uint8  ']
  regex: '\d +[a-z]\w{3,7} +[a-z]{3,6} +-?\d+(?: +[\d.]+){3} +(?:[1-9]\d*+(?= |$)|(?:0|N/A)(?: +[\d.]+){3} +[1-9]\d*+ *$)'
  role: proof
  blame: node
  traits: [elsewhere]
  finding: *wrong
  summary: *wrong-summary
  next: *wrong-next

# The job's own doing.
- id: gpu-memory
  has: [out of memory, OutOfMemoryError, CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation, CUBLAS_STATUS_ALLOC_FAILED, Failed to CUDA calloc]
  regex: 'CUDA|[Cc]uda|CUBLAS|HIP |torch\.OutOf'
  role: cause
  blame: job
  summary: The job ran out of GPU memory.
  next: Use a smaller batch or model, and leave NCCL some memory. If the job should fit, look in 'nvidia-smi' for another process on the GPU.
- id: host-memory
  has: [oom-kill event, oom_kill event, ': Out Of Memory', Exceeded job memory limit, 'DefaultCPUAllocator: can', due to the node running low on memory]
  regex: 'slurmstepd|srun: |StepId|DefaultCPUAllocator|node running low'
  role: cause
  blame: job
  summary: The job used more of the host's memory than it may have.
  next: Ask for more memory, or use fewer data loader workers.
- id: assertion
  has: [device-side assert triggered, cudaErrorAssert]
  role: cause
  blame: job
  summary: An assertion failed in one of the job's kernels, as a rule for an index out of range.
  next: Run it again with CUDA_LAUNCH_BLOCKING=1 to find the call.
- id: bad-access
  has: [an illegal memory access was encountered, CUDA_ERROR_ILLEGAL_ADDRESS, cudaErrorIllegalAddress, 'CUDA error: misaligned address']
  role: cause
  blame: job
  summary: One of the job's kernels used a bad address, which is nearly always a bug in the program.
  next: Run it again with CUDA_LAUNCH_BLOCKING=1 or under compute-sanitizer. If only one GPU ever does it, run 'rackmedic check' on that node.
- id: wrong-gpu
  has: [Duplicate GPU detected, invalid device ordinal]
  role: cause
  blame: job
  summary: A rank chose a GPU that it was not given, or one that another rank has.
  next: Start one rank for each GPU, and choose the GPU by the local rank. If the node has fewer GPUs than it should, run 'rackmedic check' on it.
- id: duplicate-rank
  has: [ranks has already checked in]
  role: cause
  blame: job
  summary: Two processes have the same rank.
  next: Check how the launcher numbers the nodes and the ranks.
- id: mismatched-collectives
  has: [Detected mismatch between collectives, 'message truncated : receiving', 'Message truncated : received', collective mismatch error, DDP expects same model across all ranks]
  role: cause
  blame: job
  summary: The ranks did not make the same collective call.
  next: Run it again with TORCH_DISTRIBUTED_DEBUG=DETAIL, and check that all ranks have the same NCCL settings.
- id: time-limit
  has: [DUE TO TIME LIMIT]
  role: ending
  blame: job
  traits: [elsewhere]
  summary: The job reached its time limit.
  next: Ask for more time. If its output had stopped long before, it hung, and this log does not show why.
- id: preempted
  has: [DUE TO PREEMPTION, DUE TO JOB REQUEUE]
  role: ending
  blame: job
  traits: [elsewhere]
  summary: Slurm preempted or requeued the job.
  next: Run 'sacct -D -j ID' to see its runs.

# The set-up.
- id: protection-error
  has: [Got completion]
  regex: '(?:error |status=)(?:4\b|IBV_WC_LOC_PROT_ERR).{0,80}vendor[ _]err[ =](?:81|0x51)\b'
  role: cause
  blame: set-up
  finding: [acs-redirect, degraded, pcie]
  summary: An adapter was refused access to GPU memory. As a rule, ACS or the IOMMU is in the way.
  next: Run 'rackmedic check' as root on the node, which names the PCIe ports that have ACS on. NCCL_NET_GDR_LEVEL=0 avoids the error, at a cost in speed.
- id: nvls
  has: [Failed to bind NVLink SHARP, transport/nvls.cc]
  regex: 'Failed to bind NVLink SHARP|nvls\.cc:\d+ (?:\(\w+\) )?NCCL WARN Cuda failure (?:1 |401 |.invalid argument)'
  role: cause
  blame: node
  finding: [fabric-not-ready, degraded, nvidia]
  summary: NCCL could not set up NVLink SHARP. That happens when Fabric Manager was restarted with no GPU reset.
  next: Read /var/log/fabricmanager.log on the node. Stop Fabric Manager, reset the GPUs and start it again. NCCL_NVLS_ENABLE=0 avoids the error meanwhile.
- id: shared-memory
  has: [shared memory segment, /dev/shm/nccl-, insufficient shared memory, out of shared memory, posix_fallocate failed]
  regex: '(?:Error while|failed to extend).{0,80}/dev/shm/nccl-|shared memory \(shm\)|workers are out of shared|WARN.{0,20}posix_fallocate'
  role: cause
  blame: set-up
  summary: The job could not use shared memory. As a rule, /dev/shm is too small.
  next: Give the container a larger /dev/shm, as with --shm-size, and check that systemd's RemoveIPC is off.
- id: locked-memory
  has: [ibv_reg_mr, ibv_create_qp, ibv_create_cq]
  regex: 'ibv_\w+ failed(?: with error Cannot allocate memory|\s*$)'
  role: cause
  blame: set-up
  summary: NCCL could not lock memory for RDMA. As a rule, the limit on locked memory is too low.
  next: Run 'ulimit -l' inside the job. It should say 'unlimited'.
- id: queue-pair
  has: [ibv_modify_qp failed, ibv_reg_mr]
  regex: 'ibv_\w+ failed'
  role: clue
  summary: NCCL could not set up an RDMA connection. A wrong GID or adapter does that, and so does a port that is down.
  next: Compare NCCL_IB_HCA and NCCL_IB_GID_INDEX with 'show_gids', and run 'rackmedic check' on the nodes at both ends.
- id: old-driver
  has: [CUDA driver version is insufficient, NVIDIA driver on your system is too old, no kernel image is available, compiled with an unsupported toolchain]
  role: cause
  blame: set-up
  summary: The job's software was built for a newer driver or for another GPU.
  next: Compare the CUDA version that 'nvidia-smi' shows with the job's, and use a build that fits.
- id: mixed-driver
  has: [unsupported display driver / cuda driver combination, forward compatibility was attempted]
  role: cause
  blame: set-up
  traits: [unsure]
  summary: The job's libcuda does not match the loaded driver.
  next: Run 'rackmedic check' on the node. If it is healthy, take the cuda-compat libraries off the job's path.
- id: no-interface
  has: [no socket interface found, No interface found, 'Unable to find address for:']
  regex: 'NCCL|Bootstrap|gloo'
  role: cause
  blame: set-up
  summary: The network interface that the job was told to use does not exist.
  next: Compare NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME with 'ip address' inside the job.
- id: port-in-use
  has: [ddress already in use]
  regex: 'server socket|DistNetworkError|RuntimeError'
  role: cause
  blame: set-up
  summary: Another process holds the job's rendezvous port.
  next: Choose another MASTER_PORT, or end what an earlier job has left running.

# Errors that have several causes.
- id: flushed
  has: [Got completion, Got CQE with error]
  regex: '(?:error |status=)(?:5\b|IBV_WC_WR_FLUSH_ERR)'
  role: witness
  summary: RDMA work was flushed after an earlier error, which this log does not show.
  next: &all-ranks Give triage the output of every rank. The rank that failed first, or that logged nothing, is the one to look at.
- id: retries
  has: [Got completion]
  regex: '(?:error |status=)(?:12\b|IBV_WC_RETRY_EXC_ERR)'
  role: clue
  summary: An adapter got no answer from its peer. Either end, a switch between them or a wrong GID can be the cause.
  next: Run 'rackmedic check' at both ends, and a link test between them. If it fails at every start on RoCE, check NCCL_IB_GID_INDEX.
- id: rdma-error
  has: [Got completion, async fatal event, Request completed with error]
  regex: 'NET/'
  role: clue
  summary: An RDMA transfer failed. The program, the set-up or the network can be the cause.
  next: Run 'rackmedic check' at both ends, and a link test between them.
- id: no-gpu
  has: [no CUDA-capable device is detected, No CUDA GPUs are available, CUDA_ERROR_NO_DEVICE, Found no NVIDIA driver, no GPUs found, busy or unavailable, CUDA driver initialization failed, CUDA unknown error]
  role: clue
  summary: The job could not open a GPU. It may have been given none, or the node's driver may be at fault.
  next: Run 'nvidia-smi' inside the job, and 'rackmedic check' on the node.
- id: cuda-error
  has: ['CUDA error: ', Cuda failure, CUDA failure, CUDA_ERROR_, 'cuDNN error: ', 'HIP error: ']
  regex: 'CUDA error: |C(?:uda|UDA) failure|(?:failed|[Ee]rror).{0,80}CUDA_ERROR_|cuDNN error: |HIP error: '
  role: clue
  summary: A call to the GPU failed. A bug does that, and so does a faulty GPU.
  next: Run 'rackmedic check' on the node, or give triage its kernel log. An Xid there tells which it was.
- id: killed
  has: ['exitcode: -', 'exitcode  : -', 'return code = -', 'exited on signal ', 'srun: error: ', 'is killed by signal']
  regex: '(?:exitcode *:|return code =) -9\b|exited on signal 9\b|tasks? [\d,-]+: Killed|by signal: Killed'
  role: clue
  traits: [placement]
  summary: A process was killed from outside, most often for lack of host memory.
  next: Look for 'oom-kill' in the node's kernel log, and compare the job's memory with its limit.
- id: crashed
  has: ['exitcode: -', 'exitcode  : -', 'return code = -', 'exited on signal ', 'srun: error: ', 'Caught signal ', 'Fatal Python error: Seg']
  regex: '(?:exitcode *:|return code =) -(?:7|11)\b|(?:exited on|Caught) signal (?:7|11) |tasks? [\d,-]+: (?:Segm|Bus e)|Python error: Seg'
  role: clue
  summary: A process crashed. That is mostly a bug, or for a bus error a full /dev/shm.
  next: Read its stack trace. If only one node ever does it, run 'rackmedic check' there.

# What the other ranks see.
- id: watchdog
  has: [Watchdog caught collective operation timeout, detected by watchdog at work, Timeout at NCCL work, watchdog got stuck, Heartbeat monitor timed out, failed to pass monitoredBarrier]
  role: witness
  summary: A rank waited in vain for the others. It only witnessed a stall, which a slow step, a bug or a node can cause.
  next: Look for the rank that did not time out, and see what it was doing. Run 'rackmedic check' on the job's nodes.
- id: peer-gone
  has: [Connection closed by, Connection reset by peer, remote process exited or there was a network error, ncclRemoteError, Socket recv failed, 'failed to recv, got 0 bytes', Broken pipe, Observed flight recorder dump signal, Received a dump signal]
  regex: 'NCCL|nccl|gloo|c10d|TCPStore|socketProgress|torch\.|remote process exited|by remote peer'
  role: witness
  summary: A rank lost its connection because another had gone. It only witnessed the failure.
  next: *all-ranks
- id: no-connection
  has: [socketStartConnect, socketPollConnect, 'Net : Connect to', Call to connect returned, client socket has timed out, DistStoreError, RendezvousTimeoutError, RendezvousConnectionError, Socket Timeout, Timed out initializing process group, connectFullMesh failed, 'Timed out waiting ']
  regex: 'WARN|Error|c10d|gloo|socket(?:Start|Poll)Connect.{0,200}(?:failed|exceeded)'
  role: witness
  summary: A rank could not reach another. That one may have failed or started late, or the address or a firewall is wrong.
  next: Give triage the output of every rank. If none failed earlier, check MASTER_ADDR and NCCL_SOCKET_IFNAME.
- id: nccl-error
  has: [NCCL error, NCCL Error, ncclSystemError, ncclInternalError, ncclUnhandledCudaError, ncclInvalidUsage, NCCL communicator was aborted, Test NCCL failure, DistBackendError, Some NCCL operations have failed]
  role: witness
  summary: NCCL failed, and the log does not say why.
  next: Run it again with NCCL_DEBUG=WARN, and give triage the output of every rank.

# Launchers.
- id: exit
  has: [ChildFailedError, 'failed (exitcode:', 'exitcode  : ', 'srun: error: ', exits with return code, exited with non-zero status, a non-zero exit code. Per user, 'mpirun noticed that', 'Test failure common', SignalException, 'CANCELLED AT ', ProcessExitedException, RayActorError, ActorDiedError]
  role: notice
  summary: The job was ended or a process failed, and the log does not say why.
  next: Give triage the whole output of every rank, with standard error.
- id: root-cause
  has: ['Root Cause (first observed', 'host      : ', '(local_rank: ']
  role: mark
  traits: [generic, placement]

# Python.
- id: traceback
  has: [Traceback (most recent call last)]
  role: mark
  traits: [generic, traceback]
- id: ignored-traceback
  has: [Exception ignored in]
  role: mark
  traits: [generic, ignored-traceback]
- id: program-error
  has: ['ValueError:', 'TypeError:', 'KeyError:', 'IndexError:', 'AttributeError:', 'NameError:', 'AssertionError', 'ZeroDivisionError:', 'NotImplementedError', 'SyntaxError:', 'UnboundLocalError:', 'RuntimeError: ']
  regex: '^(?!.*(?:CUDA|[Cc]uda|GPU|NCCL|NVML|raise |except ))(?!.*RuntimeError: (?!.*(?:shape|size|[Tt]ensor|dtype|state_dict|Expected )))'
  role: cause
  blame: job
  traits: [generic, exception]
  summary: The program raised an exception of its own.
  next: Read the traceback that ends at this line.
- id: missing-file
  has: ['ModuleNotFoundError:', 'ImportError:', 'FileNotFoundError:', 'PermissionError:', Disk quota exceeded, No space left on device]
  role: cause
  blame: set-up
  traits: [generic, exception, unsure]
  summary: The program lacks a file, a module or room to write.
  next: Check the path in the message. If only one node has the error, run 'rackmedic check' there for its mounts and disks.
- id: exception
  has: ['Error: ', 'Exception: ', KeyboardInterrupt]
  regex: '\w(?:Error|Exception): |KeyboardInterrupt'
  role: clue
  traits: [generic, exception]
  summary: The program ended with an exception that triage does not know.
  next: Read the traceback that ends at this line.

# All else.
- id: warning
  has: [NCCL WARN]
  role: warning
  summary: NCCL gave a warning that triage does not know.
  next: Run it again with NCCL_DEBUG=INFO, and give triage the output of every rank.
- id: passed
  has: [Out of bounds values, Destroy COMPLETE]
  regex: 'values *: *0 OK|NCCL INFO'
  role: pass
- id: placement
  has: [' nranks ', ' nRanks ', ' Pid ']
  regex: 'NCCL INFO|Rank +\d+ (?:Group +\d+ )?Pid +\d+ on '
  role: mark
  traits: [placement]
- id: row
  has: *types
  regex: '\d +[a-z]\w{3,7} +[a-z]{3,6}(?: +-?[\d.]+){4}'
  role: mark
- id: mark
  has: [NCCL INFO, NCCL version, ProcessGroupNCCL, '# nThread ', Avg bus bandwidth, 'busbw ']
  role: mark
