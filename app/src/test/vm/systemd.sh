#!/usr/bin/env bash
# Runs in the VM under a real systemd: the Ansible role installs and starts the packages, and the
# agent is killed in the middle of a repair. The node is a host tree, from TREE.
export LC_ALL=C.UTF-8
cp -a "$TREE" /var/tmp/tree
cat > inventory.yml << END
all:
  vars: {ansible_connection: local, ansible_become: false, ansible_pipelining: true, ansible_python_interpreter: /usr/bin/python3,
    rackmedic_dist: $DIST, rackmedic_collector_addresses: ["127.0.0.1:9478"]}
  children:
    rackmedic_collectors: {hosts: {localhost: {rackmedic_collector_settings: {silence: 120s, repairs: {backoff: 1s}}}}}
    rackmedic_agents: {hosts: {localhost: {rackmedic_agent_settings: {node: vm, root: /var/tmp/tree, deadline: 60s}}}}
END
# The JVM's optimising compiler is too slow under emulation.
mkdir -p /etc/systemd/system/rackmedic-collector.service.d
printf '[Service]\nEnvironment=RACKMEDIC_JAVA_OPTIONS=-XX:TieredStopAtLevel=1\n' > /etc/systemd/system/rackmedic-collector.service.d/slow.conf
journalctl --follow --no-tail > journal.log &
play() { ansible-playbook --inventory inventory.yml "$PLAYBOOK" > "$1.log" 2>&1 || { cat ./*.log; exit 1; }; echo "[$SECONDS s] $1"; }
play first

await test -s /var/tmp/tree/cgroup
systemctl show rackmedic-agent --property=ControlGroup,MemoryMax,Nice > agent.txt
ps -o user= -p "$(systemctl show rackmedic-collector --property=MainPID --value)" > collector.txt
systemctl kill --signal=KILL rackmedic-agent
restarted() { [ "$(systemctl show rackmedic-agent --property=NRestarts --value)" = 1 ]; }
await restarted
touch /var/tmp/tree/go
await test -e /var/tmp/tree/finished
await shows 'rackmedic_node_up{node="vm"} 1'
await lacks 'kind="device-node-missing"'
cp /var/tmp/tree/cgroup repair.txt

play second
rackmedic status > status.txt
dpkg --force-confold --install "$DIST"/rackmedic-agent*.deb
systemctl is-active rackmedic-agent > upgraded.txt
systemctl start rackmedic-check
journalctl --sync
journalctl --unit rackmedic-check --output cat > check.txt
