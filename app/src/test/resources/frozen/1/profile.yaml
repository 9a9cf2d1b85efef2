gpu: {count: 2, model: GPU, arch: sm_90, memory: ">= 80GB", driver: ">= 535", cuda: ">= 12.0", nvlink: true}
rdma: {activePorts: 1, rate: 400Gb/s}
modules: [nvidia_uvm]
