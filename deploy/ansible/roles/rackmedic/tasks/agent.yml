- name: Require a collector
  ansible.builtin.assert:
    that: rackmedic_collector_addresses | length > 0 and (rackmedic_join_token | length > 0 or groups['rackmedic_collectors'] | default([]) | length > 0)
    fail_msg: Put a host in the group rackmedic_collectors, or set rackmedic_collector_addresses and rackmedic_join_token.
    quiet: true

- name: See which nodes were given no join token
  ansible.builtin.set_fact:
    rackmedic_lacks_token: "{{ rackmedic_join_token | length == 0 }}"

# Once for all nodes. With no_log, a failure would not say what is wrong.
- name: Fetch the join token
  ansible.builtin.slurp:
    src: "{{ (hostvars[groups['rackmedic_collectors'][0]].rackmedic_collector_settings | default({})).data | default('/var/lib/rackmedic/collector') }}/join.token"
  delegate_to: "{{ groups['rackmedic_collectors'][0] }}"
  run_once: true
  register: rackmedic_fetched
  failed_when: false
  no_log: true
  when: ansible_play_batch | map('extract', hostvars, 'rackmedic_lacks_token') | map('bool') is any

- name: Require a join token
  ansible.builtin.assert:
    that: rackmedic_join_token | length > 0 or rackmedic_fetched.content is defined
    fail_msg: The first collector has no join.token in its data folder. Start it, or set rackmedic_join_token.
    quiet: true

# The agent reads it anew when it needs it.
- name: Write the join token
  ansible.builtin.copy:
    content: "{{ rackmedic_join_token or rackmedic_fetched.content | b64decode }}"
    dest: /etc/rackmedic/join.token
    mode: "0600"
  no_log: true

- name: Write the agent's settings
  ansible.builtin.copy:
    content: "# Ansible writes this file.\n{{ own | combine(rackmedic_agent_settings) | to_nice_yaml }}"
    dest: /etc/rackmedic/agent.yaml
    mode: "0644"
  vars:
    own:
      collector: "{{ rackmedic_collector_addresses }}"
      tokenFile: /etc/rackmedic/join.token
  notify: Restart Rackmedic

- name: Check the node at each boot
  ansible.builtin.command:
    cmd: systemctl --no-reload enable rackmedic-check
    creates: /etc/systemd/system/multi-user.target.wants/rackmedic-check.service
  when: rackmedic_check_at_boot | bool

- name: Do not check the node at boot
  ansible.builtin.command:
    cmd: systemctl --no-reload disable rackmedic-check
    removes: /etc/systemd/system/multi-user.target.wants/rackmedic-check.service
  when: not rackmedic_check_at_boot | bool

- name: Install Slurm's prolog and health check
  ansible.builtin.copy:
    src: /opt/rackmedic-agent/share/slurm/
    remote_src: true
    dest: /etc/slurm/rackmedic/
    mode: "0755"
  when: rackmedic_slurm_scripts | bool and not ansible_check_mode
