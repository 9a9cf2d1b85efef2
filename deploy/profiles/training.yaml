# What a training job needs of each node. Try it with: rackmedic check --profile training.yaml
gpu:
  count: 8
  arch: sm_90
  memory: 80GB
  nvlink: true
  driver: ">= 535"
  cuda: ">= 12.0"
programs:
  python3: ">= 3.11"
python:
  torch: ">= 2.4"
  triton: ">= 3.3"
