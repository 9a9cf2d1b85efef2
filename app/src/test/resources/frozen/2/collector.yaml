automation: auto
scheduler: slurm
schedulerPoll: 5s
slurm: {programs: /opt/slurm/bin, conf: /etc/slurm/slurm.conf}
tests: {leastShare: 70%, port: 18600}
treatments:
  settle: 1m
  soak: 2m
  probation: 3m
  reboots: true
  kubeletRestarts: true
  perNodeDaily: 4
  fleetHourly: 20
  mostOut: 10
  mostOutShare: 10%
away: 4m
flapping: {halfLife: 1h, raiseAt: 3.5, clearAt: 1}
offending: {halfLife: 1d, raiseAt: 4.5, clearAt: 2}
incidents: {window: 5m, labels: [rack, pdu]}
ladders:
  nvlink:
    for: [{kind: nvlink-down, severity: failed, needs: reset}]
    gather: 10s
    drain: true
    steps: [reset-gpu, reboot]
    tests: [gpu]
