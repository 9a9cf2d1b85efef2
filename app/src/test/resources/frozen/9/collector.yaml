bmcs:
  - nodes: old[01-02]
    protocol: ipmi
    address: 192.0.2.[101-102]
    port: 1623
    user: rackmedic
    passwordFile: bmc.password
    cipherSuite: 3
treatments:
  powerCycles: true
