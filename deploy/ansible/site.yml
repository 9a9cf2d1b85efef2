- name: Install Rackmedic's collectors
  hosts: rackmedic_collectors
  become: true
  # With PostgreSQL the first one leads, and writes the tokens.
  serial: 1
  roles:
    - {role: rackmedic, rackmedic_part: collector}

- name: Install Rackmedic's agents
  hosts: rackmedic_agents
  become: true
  roles:
    - {role: rackmedic, rackmedic_part: agent}
