mounts:
  required: [/scratch]
  ignore: [/mnt]
bmc: {enabled: true, interval: 2m}
cables: {enabled: false, interval: 30m}
