rackmedic_collectors:
  hosts:
    head01:
  vars:
    rackmedic_collector_settings:
      scheduler: slurm

rackmedic_agents:
  hosts:
    gpu[001:016]:
  vars:
    rackmedic_slurm_scripts: true
