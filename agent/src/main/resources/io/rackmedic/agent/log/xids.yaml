# What each Xid and SXid is taken to mean. The classes follow the first response in NVIDIA's Xid
# catalogue for Ampere and later. A code that is not here is of the class "unknown". Xid 154 is not
# here because its text says what to do. The agent's settings can override any code.
xids:
  - {class: app, codes: 8, means: a work channel timed out}
  - {class: app, codes: 11 25 32 69 80, means: a bad command stream reached the GPU}
  - {class: app, codes: 13, means: a kernel faulted}
  - {class: app, codes: 31, means: a program used a bad GPU address}
  - {class: app, codes: 39-41 70-72 75-77 85 126-135, means: a copy engine faulted}
  - {class: app, codes: 60 68 82-84 86 88 89 96-105 139, means: a video or image engine faulted}
  - {class: app, codes: 94, means: a memory error was confined to one program}
  - {class: info, codes: 43, means: a channel stopped after a software fault}
  - {class: info, codes: 45, means: channels were torn down after a kill or an earlier error}
  - {class: info, codes: 14 37 38 44 66 67 93 106 107 121 137 141 152 153, means: a notice from the firmware or driver}
  - {class: info, codes: 63, means: a memory row will be remapped at the next reset}
  - {class: info, codes: 92, means: many memory errors were corrected}
  - {class: info, codes: 108, means: a bad address came from another GPU}
  - {class: info, codes: 162-165, means: a notice about power smoothing}
  - {class: info, codes: 157 160 161, means: a resource or channel was to be retired}
  - {class: reset, codes: 46 158, means: the GPU stopped responding}
  - {class: reset, codes: 48 171 172, means: a memory error could not be corrected}
  - {class: reset, codes: 62, means: an on-chip controller stopped}
  - {class: reset, codes: 64, means: a memory row could not be remapped}
  - {class: reset, codes: 95 140, means: a memory error was not contained}
  - {class: reset, codes: 109, means: a context switch timed out}
  - {class: reset, codes: 110, means: a security fault}
  - {class: reset, codes: 119 120, means: the GSP firmware hung or crashed}
  - {class: reset, codes: 175, means: the GSP firmware hung because of a memory fault}
  - {class: reset, codes: 136 155, means: an NVLink failed to train or had a software error}
  - {class: reset, codes: 143, means: the GPU failed to start}
  - {class: reset, codes: 156, means: a resource was retired}
  - {class: link, codes: 74 144-150, means: an NVLink faulted}
  - {class: reboot, codes: 79, means: the GPU cannot be reached over PCIe}
  - {class: reboot, codes: 151, means: an encryption key could not be rotated}
  - {class: hardware, codes: 54, means: auxiliary power is missing}
  - {class: unknown, codes: 78 142 159, means: "an error of vGPU, the encoder or the CPU link"}

# The word "Non-fatal" in the line makes any of the class "link" harmless.
sxids:
  - {class: reboot, codes: 10003 12020 22003 22011 23001-23017, means: the whole NVSwitch fabric is affected}
  - class: link
    means: an NVSwitch port faulted
    codes: >-
      10001 10002 10004 10005 11001 11009 11013 11018-11020 12001 12002 12022 12024-12027 12030-12032 14017 15001
      15006 15009 15010 15012 15013 19047 19048 19054 19056 19058 19060 19061 19063 19064 19066 19067 19069 19070
      20034 22012 24004-24007
  - class: info
    means: the NVSwitch recovered from an error
    codes: >-
      11004 11012 11021-11023 12021 12023 12028 15008 15011 19049 19055 19057 19059 19062 19065 19068 19071 19084
      20001 20009 20012 22013 24001-24003
