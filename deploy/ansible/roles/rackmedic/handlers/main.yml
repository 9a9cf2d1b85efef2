- name: Restart Rackmedic
  ansible.builtin.command: systemctl try-restart rackmedic-{{ rackmedic_part }}
  changed_when: true
  when: rackmedic_start | bool
