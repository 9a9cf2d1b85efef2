- name: Install the package
  ansible.builtin.import_tasks: package.yml

- name: Set it up
  ansible.builtin.include_tasks: "{{ rackmedic_part }}.yml"

- name: Restart what has new settings
  ansible.builtin.meta: flush_handlers

# The systemd module would reload systemd, which takes GPUs away from running containers.
- name: Enable the service
  ansible.builtin.command:
    cmd: systemctl --no-reload enable rackmedic-{{ rackmedic_part }}
    creates: /etc/systemd/system/multi-user.target.wants/rackmedic-{{ rackmedic_part }}.service

- name: Start the service
  ansible.builtin.systemd:
    name: rackmedic-{{ rackmedic_part }}
    state: started
  when: rackmedic_start | bool and not ansible_check_mode

- name: Wait until the collector takes agents
  ansible.builtin.wait_for:
    host: "{{ listening.rpartition(':')[0].strip('[]') | regex_replace('^(0\\.0\\.0\\.0|::|)$', '127.0.0.1') }}"
    port: "{{ listening.rpartition(':')[2] }}"
  vars:
    listening: "{{ rackmedic_collector_settings.agentListen | default(':9478') }}"
  when: rackmedic_part == 'collector' and rackmedic_start | bool and not ansible_check_mode
