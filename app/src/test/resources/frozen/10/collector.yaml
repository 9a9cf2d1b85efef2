scheduler: slurm
jobs:
  notes: false
  requeueOnLostGpu: true
  drainDeadline: 6h
