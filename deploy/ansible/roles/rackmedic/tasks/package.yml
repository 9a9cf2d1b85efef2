# dpkg and rpm are called directly: the apt and dnf modules want a repository to talk to.
- name: Choose the package
  ansible.builtin.set_fact:
    rackmedic_package: >-
      {{ 'rackmedic-%s_%s_%s.deb' % (rackmedic_part, rackmedic_version, {'x86_64': 'amd64', 'aarch64': 'arm64'}[ansible_facts.architecture])
         if ansible_facts.os_family == 'Debian'
         else 'rackmedic-%s-%s-1.%s.rpm' % (rackmedic_part, rackmedic_version, ansible_facts.architecture) }}

- name: See what is installed
  ansible.builtin.command:
    argv: >-
      {{ (['dpkg-query', '--show', '--showformat=${db:Status-Status} ${Version}'] if ansible_facts.os_family == 'Debian'
          else ['rpm', '--query', '--queryformat=installed %{VERSION}']) + ['rackmedic-' + rackmedic_part] }}
  register: rackmedic_installed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Make the package's folder
  ansible.builtin.file:
    path: /var/cache/rackmedic
    state: directory
    mode: "0755"

- name: Copy the package
  ansible.builtin.copy:
    src: "{{ rackmedic_dist }}/{{ rackmedic_package }}"
    dest: /var/cache/rackmedic/{{ rackmedic_part }}{{ rackmedic_package[-4:] }}
    mode: "0644"
  register: rackmedic_copy

- name: Install the package
  ansible.builtin.command: >-
    {{ 'dpkg --force-confold --install' if ansible_facts.os_family == 'Debian' else 'rpm --upgrade --oldpackage --replacepkgs --replacefiles' }}
    /var/cache/rackmedic/{{ rackmedic_part }}{{ rackmedic_package[-4:] }}
  changed_when: true
  when: rackmedic_copy.changed or rackmedic_installed.stdout != 'installed ' + rackmedic_version
