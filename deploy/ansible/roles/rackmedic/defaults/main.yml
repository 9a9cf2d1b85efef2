# agent or collector.
rackmedic_part: agent

# Where bin/package has put the packages, on the machine that runs Ansible.
rackmedic_dist: "{{ role_path }}/../../../../dist"
rackmedic_version: 0.1.0

# Keys of docs/settings.md. They are written over the role's own.
rackmedic_collector_settings: {}
rackmedic_agent_settings: {}

# Where the agents find the collectors.
rackmedic_collector_addresses: "{{ groups['rackmedic_collectors'] | default([]) | map('regex_replace', '$', ':9478') | list }}"

# Empty to fetch the first collector's join.token. As a host's variable, it can be that node's own.
rackmedic_join_token: ""

# Run "check --fix" at each boot, before slurmd and the kubelet. Only the agent's own "automation" holds it back.
rackmedic_check_at_boot: true

# Put the prolog and the health check in /etc/slurm/rackmedic. Naming them in slurm.conf is up to you.
rackmedic_slurm_scripts: false

# False to only enable the units, as in the image of a diskless node.
rackmedic_start: true
