#!/usr/bin/env bash
# Runs in the VM under a real systemd: the steps of docs/day-one-slurm.md, and then the agent is killed
# in the middle of a repair. The node is a host tree, from TREE.
cp -a "$TREE" /var/tmp/tree
journalctl --follow --no-tail > journal.log &
dpkg -i "$DIST"/*.deb

# Emulation is slow, and the JVM's optimising compiler too slow for it.
echo 'silence: 120s' >> /etc/rackmedic/collector.yaml
printf '%s\n' 'node: vm' 'root: /var/tmp/tree' 'deadline: 60s' >> /etc/rackmedic/agent.yaml
mkdir -p /etc/systemd/system/rackmedic-collector.service.d
printf '[Service]\nEnvironment=RACKMEDIC_JAVA_OPTIONS=-XX:TieredStopAtLevel=1\n' > /etc/systemd/system/rackmedic-collector.service.d/slow.conf

systemctl enable --now rackmedic-collector
await test -s /var/lib/rackmedic/collector/join.token
install -m 600 /var/lib/rackmedic/collector/join.token /etc/rackmedic/join.token
echo 'collector: 127.0.0.1:9478' >> /etc/rackmedic/agent.yaml
systemctl --no-reload enable rackmedic-agent rackmedic-check
systemctl start rackmedic-agent

await test -s /var/tmp/tree/cgroup
systemctl show rackmedic-agent --property=ControlGroup,MemoryMax,Nice > agent.txt
ps -o user= -p "$(systemctl show rackmedic-collector --property=MainPID --value)" > collector.txt
systemctl kill --signal=KILL rackmedic-agent
restarted() { [ "$(systemctl show rackmedic-agent --property=NRestarts --value)" = 1 ]; }
await restarted
touch /var/tmp/tree/go
await test -e /var/tmp/tree/finished
await lacks 'kind="device-node-missing"'
cp /var/tmp/tree/cgroup repair.txt
rackmedic status > status.txt

# A reload that ended the process would show as a restart.
systemctl reload rackmedic-collector rackmedic-agent
has_reloaded() { [ "$(rackmedic history --kind settings | grep -c 'were reloaded')" = 2 ]; }
await has_reloaded

dpkg -i "$DIST"/rackmedic-agent*.deb
systemctl is-active rackmedic-agent > upgraded.txt
systemctl stop rackmedic-agent

# Both in one transaction, as at a boot.
printf '[Service]\nType=oneshot\nExecStart=/bin/sh -c "systemctl is-active rackmedic-check > /mnt/before-kubelet.txt"\n' \
  > /etc/systemd/system/kubelet.service
printf '[Unit]\nWants=kubelet.service rackmedic-check.service\nAfter=kubelet.service\n' > /etc/systemd/system/node.target
systemctl start node.target
journalctl --sync
journalctl --unit rackmedic-check --output cat > check.txt
