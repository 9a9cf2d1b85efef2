galaxy_info:
  author: The Rackmedic project
  description: Installs Rackmedic's agent or collector from its .deb or .rpm, with no network access.
  license: Apache-2.0
  min_ansible_version: "2.14"
allow_duplicates: true
