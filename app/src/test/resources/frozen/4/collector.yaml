joinable: gpu[01-02]
tls: {certificate: web.crt, key: web.key}
agentTls: {certificate: agents.pem}
