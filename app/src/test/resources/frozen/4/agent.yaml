testNetworks: [10.1.0.0/16, "2001:db8::/32"]
caFile: site.crt
trustPin: false
