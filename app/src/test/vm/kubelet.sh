#!/usr/bin/env bash
# Runs in the VM under a real systemd: a Kubernetes node of the cluster that cluster.sh runs outside.
# CLUSTER is that script's folder, and KUBE_PROGRAMS has the kubelet and kube-proxy.
journalctl --follow --no-tail > journal.log &
modprobe -a virtio_net nf_conntrack nft_compat nft_chain_nat
ip address add 198.51.100.2/24 dev eth0
ip link set eth0 up
ip route add default via 198.51.100.1

# Overlays do not stack on the guest's root, which is one.
for folder in /var/lib/{containerd,kubelet} /var/lib/volume; do
  mkdir -p "$folder"
  mount -t tmpfs -o mode=755 tmpfs "$folder"
done
mkdir -p /mnt/pods /var/log/pods /run/cni.d
mount --bind /mnt/pods /var/log/pods

cat > /run/cni.d/pods.conflist << END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
cat > /run/containerd.toml << END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/busybox:test"
disable_apparmor = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/run/cni.d"}
END
cat > /run/kubelet.yaml << END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
clusterDNS: [198.51.100.1]
clusterDomain: cluster.local
resolvConf: ""
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
runtimeRequestTimeout: 10m
# An emulated JVM would spend its share of a period just to start.
cpuCFSQuota: false
END

# Collecting garbage and statistics would take much of the emulated processor.
export GOGC=400
containerd --config /run/containerd.toml &> containerd.log &
"$KUBE_PROGRAMS/kube-proxy" --kubeconfig "$CLUSTER/proxy.kubeconfig" --hostname-override gpu001 --conntrack-max-per-core 0 \
  --iptables-sync-period 10m &> kube-proxy.log &
await test -S /run/containerd/containerd.sock
ctr --namespace k8s.io images import "$CLUSTER/images.tar"
"$KUBE_PROGRAMS/kubelet" --config /run/kubelet.yaml --kubeconfig "$CLUSTER/kubelet.kubeconfig" --hostname-override gpu001 \
  --node-ip 198.51.100.2 --housekeeping-interval 1m &> kubelet.log &

asked_to() { until [ -e "$1" ]; do sleep 3; done; }
agent_process() { pgrep --full 'rackmedic-agent-.*\.jar agent'; }

asked_to flap
cat "/proc/$(agent_process)/cgroup" > agent-cgroup.txt
# The kernel gives each new device a higher index.
rdma dev show rxe0 > before.txt
flap_link

asked_to finish
rdma dev show rxe0 > after.txt
journalctl --dmesg --output short-unix > kernel.txt
pgrep --list-full --full '^/var/lib/rackmedic/program/' > left-behind.txt || true
