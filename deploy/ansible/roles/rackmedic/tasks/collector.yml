- name: Write the collector's settings
  ansible.builtin.copy:
    content: "# Ansible writes this file.\n{{ {'data': '/var/lib/rackmedic/collector'} | combine(rackmedic_collector_settings) | to_nice_yaml }}"
    dest: /etc/rackmedic/collector.yaml
    mode: "0644"
  notify: Restart Rackmedic
