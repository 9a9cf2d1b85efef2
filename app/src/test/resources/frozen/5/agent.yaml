rejectJobs: [gpu-lost, port-down]
