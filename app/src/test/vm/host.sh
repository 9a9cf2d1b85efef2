#!/usr/bin/env bash
# Runs in the VM under a real systemd: real filesystems, mounts and daemons break beneath a real
# agent. FUSE is the built stalling_fuse.c, and NFS has the NFS server's programs. HostIT judges the
# files that this leaves in /mnt.
export PATIENCE=600 RACKMEDIC_SCOPES=true PATH=$PATH:$NFS/usr/sbin
modprobe -a crc32c_generic loop ext4 xfs fuse nfsd nfsv4 nvme
mkdir -p /srv/{ext4,xfs,scratch,nfs,fuse} /run/export /var/lib/nfs/v4recovery

# The inode of one file is wiped, which ext4 finds when that file is next looked up.
truncate -s 32M /run/ext4.img /run/scratch.img
truncate -s 300M /run/xfs.img
mkfs.ext4 -q /run/ext4.img
mkfs.ext4 -q /run/scratch.img
mkfs.xfs -q /run/xfs.img
printf '%s\n' 'write /etc/passwd victim' 'clri victim' | debugfs -w -f - /run/ext4.img > /dev/null
mount -o loop,errors=remount-ro /run/ext4.img /srv/ext4
mount -o loop /run/scratch.img /srv/scratch
mount -o loop /run/xfs.img /srv/xfs

mountpoint -q /proc/fs/nfsd || mount -t nfsd nfsd /proc/fs/nfsd
touch /var/lib/nfs/etab
exportfs -i -o fsid=0,no_root_squash,no_subtree_check 127.0.0.1:/run/export
rpc.mountd -N 2 -N 3
rpc.nfsd -N 3 1
mount -i -t nfs4 -o vers=4.2,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ /srv/nfs

"$FUSE" /srv/fuse /run/stall &
fuse_daemon=$!
await grep -q /srv/fuse /proc/mounts
mountpoint -q /sys/fs/fuse/connections || mount -t fusectl fusectl /sys/fs/fuse/connections

# The daemons are stand-ins that only sleep.
mkdir -p /etc/systemd/system/multi-user.target.wants
for daemon in slurmd kubelet; do
  cp /bin/sleep "/usr/local/sbin/$daemon"
  printf '[Service]\nExecStart=/usr/local/sbin/%s inf\n' "$daemon" > "/etc/systemd/system/$daemon.service"
  ln -s "../$daemon.service" /etc/systemd/system/multi-user.target.wants/
done
printf '[Unit]\nWants=slurmd.service kubelet.service\nAfter=slurmd.service kubelet.service\n' > /etc/systemd/system/node.target
systemctl start node.target
printf '%s\n' '127.0.0.1:/ /srv/nfs nfs4 defaults 0 0' 'stalling /srv/fuse fuse.stalling defaults 0 0' > /etc/fstab
printf '%s\n' '/run/ext4.img /srv/ext4 ext4 loop 0 0' '/run/xfs.img /srv/xfs xfs loop 0 0' >> /etc/fstab

start_agent() {
  local passed
  mapfile -t passed < <(env | sed -n 's/^\(RACKMEDIC_\|JAVA_HOME=\|HOME=\)/--setenv=&/p')
  systemd-run --quiet --collect --unit agent "${passed[@]}" --property KillMode=mixed \
    --property TimeoutStopSec=11min --property StandardError=append:/mnt/agent.log \
    "$RACKMEDIC" agent --node vm --collector 127.0.0.1:9478 --token-file /run/collector/join.token --data /run/agent
}
start_collector
start_agent
await shows 'rackmedic_mount_responding{node="vm",mountpoint="/srv/nfs"} 1'
await shows 'rackmedic_mount_responding{node="vm",mountpoint="/srv/fuse"} 1'
await shows 'rackmedic_service_running{node="vm",service="slurmd"} 1'
await shows 'rackmedic_nvme_wear_ratio'
keep sound

stat /srv/ext4/victim 2> /dev/null || true
touch /srv/ext4/new 2> write.txt || true
xfs_io -x -c shutdown /srv/xfs
head -c 32M /dev/zero > /srv/scratch/output 2> /dev/null || true
rpc.nfsd 0
touch /run/stall
systemctl kill --signal=KILL slurmd
systemctl stop kubelet
echo 1 > "$(dirname "$(grep -l SOUND /sys/class/nvme/*/serial)")/device/remove"
for finding in 'filesystem-read-only",device="/srv/'{ext4,xfs} 'mount-unresponsive",device="/srv/'{nfs,fuse} \
  filesystem-full 'daemon-down",device="'{slurmd,kubelet} nvme-missing; do
  await shows "kind=\"$finding\""
done
keep broken
cp /proc/1/mountinfo mountinfo.txt

# Through a pipe, which a process that lingered would hold open. It has no data folder, so no past.
timeout "$PATIENCE" "$RACKMEDIC" check --output json | cat > check.json || true

# The agent's call to this mount is still waiting.
timeout 60 umount --internal-only --no-canonicalize /srv/nfs
await shows 'kind="mount-missing",device="/srv/nfs"'

timeout 120 systemctl stop agent
await shows 'rackmedic_node_up{node="vm"} 0'
start_agent
await shows 'rackmedic_mount_responding{node="vm",mountpoint="/srv/fuse"} 0'
cat /sys/fs/fuse/connections/*/waiting > calls-in-flight.txt
ps -eL -o stat=,wchan:30=,comm= > threads.txt

rm /run/stall
kill -CONT "$fuse_daemon"
systemctl start slurmd
await lacks 'kind="mount-unresponsive"'
await lacks 'kind="daemon-down",device="slurmd"'
await shows 'rackmedic_mount_responding{node="vm",mountpoint="/srv/fuse"} 1'
keep mended
api nodes/vm/history > history.json
