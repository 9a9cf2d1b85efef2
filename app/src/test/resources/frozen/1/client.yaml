url: http://head01:9477
tokenFile: /etc/rackmedic/viewer.token
