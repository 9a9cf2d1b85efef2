#!/usr/bin/env bash
# Runs in the VM: changes the addresses of three Soft-RoCE rails, and saves what the real kernel
# then shows as host trees. RoceSetupIT checks those.

# save NAME: cp would trust the sizes that sysfs makes up, and stop at an entry that is not in use.
save() {
  local tree=/run/trees/$1 file text
  sleep 3 # The kernel updates its GID tables a moment after the addresses.
  for file in /sys/class/infiniband/*/ports/1/{state,phys_state,rate,link_layer,gids/?,gid_attrs/*/?} \
    /sys/class/net/*/{mtu,flags,uevent}; do
    [ -d "$tree${file%/*}" ] || mkdir -p "$tree${file%/*}"
    text=
    read -rd '' text < "$file" 2> /dev/null || true
    [ -z "$text" ] || echo "$text" > "$tree$file"
  done
  for file in /sys/class/net/*/{master,lower_*}; do
    [ ! -L "$file" ] || ln -s "../$(basename "$(readlink "$file")")" "$tree$file"
  done
}

modprobe -a 8021q macvlan bonding
ip link add veth2 type veth peer name far2
ip addr add 198.51.100.1/24 dev veth2
ip link set far2 up
ip link set veth2 up
rdma link add rxe2 type rxe netdev veth2
save sound

ip -4 addr flush dev veth2
save flushed

ip netns add pod
ip link add net1 link veth2 netns pod type macvlan
ip -n pod addr add 198.51.100.9/24 dev net1
ip -n pod link set net1 up
save pod

# The pod has taken the free entry, so the VLAN's comes after it.
ip link add veth2.100 link veth2 type vlan id 100
ip addr add 198.51.100.1/24 dev veth2.100
ip link set veth2.100 up
ip link set veth2 mtu 4096
save vlan

ip -n pod link delete net1
ip link delete veth2.100
ip link add bond0 type bond mode active-backup
ip link set veth2 down
ip link set veth2 master bond0
ip link set bond0 up
save bonded

tar -C /run/trees -cf trees.tar .
