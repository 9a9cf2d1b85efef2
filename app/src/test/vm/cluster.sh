#!/usr/bin/env bash
# Follows docs/day-one-kubernetes.md on a cluster whose one node is the VM, and has a link of that node flap.
#
#   cluster.sh WORKDIR GUEST_SCRIPT      as for run-in-vm.sh; the guest runs kubelet.sh
#
# The control plane runs here, where it need not be emulated, in a network namespace whose only link
# leads to the VM. The kubelet and the agent change the machine that they run on, so they run only there.
# KubeletIT judges the files that this leaves in WORKDIR/share.
#
# Needs root, what build-images.sh and run-in-vm.sh need, and:
#   containerd runc containernetworking-plugins iptables dnsmasq-base openssl curl
# Settings: DIST (the folder of the tarballs), KUBE_PROGRAMS (that of Kubernetes, etcd and Helm),
#           CLUSTER (a folder to replace with the control plane's files and logs)
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 WORKDIR GUEST_SCRIPT" >&2; exit 2; }
here=$(realpath "$(dirname "$0")")
if [ "${3:-}" != inside ]; then
  rm -rf "$CLUSTER" "$1/share"
  mkdir -p "$CLUSTER" "$1"
  "$here/build-images.sh" "$1" "$DIST" "$CLUSTER/images.tar" > "$CLUSTER/images.log"
  # The kernel is downloaded at the first boot, and there is no network later.
  compgen -G "$1/*/initrd" > /dev/null || VM_SYSTEMD='' "$here/run-in-vm.sh" "$1" /dev/null
  echo "[$SECONDS s] the images are built"
  # When process 1 of the new namespace ends, all that it has started ends too.
  exec unshare --net --pid --mount-proc --kill-child "$0" "$(realpath "$1")" "$(realpath "$2")" inside
fi

share=$1/share
cd "$CLUSTER"
export PATH=$KUBE_PROGRAMS:$PATH:/usr/sbin HOME=$PWD KUBECONFIG=$PWD/admin.kubeconfig NO_PROXY='*' no_proxy='*'
outside=198.51.100.1
server=https://$outside:6443

give_up() {
  echo "gave up on: $*"
  kubectl get nodes,pods,events --all-namespaces --output wide || true
  tail -n 30 vm.log "$share"/{history.json,kubelet.log,pods/*/*/*.log} || true
  exit 1
}
await() {
  local deadline=$((SECONDS + 900))
  until "$@" 2> /dev/null; do
    if ((SECONDS > deadline)) || [ -e vm.ended ] || compgen -G "$share/pods/*/*/1.log"; then give_up "$@"; fi
    sleep 3
  done
  echo "[$SECONDS s] $*"
}
quietly() { "$@" > /dev/null; }

# add_user FILE USER GROUP
add_user() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,$2,$2,$3" >> tokens.csv
  cat > "$1.kubeconfig" << END
apiVersion: v1
kind: Config
clusters: [{name: lab, cluster: {server: "$server", certificate-authority: "$PWD/certs/apiserver.crt"}}]
users: [{name: lab, user: {token: "$token"}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
current-context: lab
END
}

start_control_plane() {
  add_user admin admin system:masters
  add_user kubelet system:node:gpu001 system:nodes
  add_user proxy system:kube-proxy proxies
  openssl genrsa -out accounts.key 2048 2> /dev/null
  cat > audit.yaml << END
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: Request, users: ["system:serviceaccount:rackmedic:rackmedic-collector"], verbs: [create, patch, update, delete]}
  - {level: Metadata, users: ["system:node:gpu001"], verbs: [delete], namespaces: [default]}
END
  etcd --data-dir etcd --unsafe-no-fsync &> etcd.log &
  kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=certs --advertise-address=$outside \
    --service-cluster-ip-range=10.96.0.0/24 --token-auth-file=tokens.csv --authorization-mode=Node,RBAC \
    --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
    --service-account-issuer=$server --allow-privileged --kubelet-preferred-address-types=InternalIP \
    --audit-policy-file=audit.yaml --audit-log-path=audit.log &> apiserver.log &
  await test -s certs/apiserver.key
}

start_controllers() {
  kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
    --root-ca-file=certs/apiserver.crt --node-monitor-grace-period=5m &> controller.log &
  kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 &> scheduler.log &
}

# Stands in for the cluster's DNS, with the services that exist now.
start_dns() {
  kubectl get services --all-namespaces --output \
    jsonpath='{range .items[*]}{.spec.clusterIP} {.metadata.name}.{.metadata.namespace}.svc.cluster.local{"\n"}{end}' |
    grep -v ^None > hosts
  dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --addn-hosts="$PWD/hosts" --address=/#/ &> dns.log &
}

in_collector() { kubectl --namespace rackmedic exec rackmedic-collector-0 -- "$@"; }
is_ready() { kubectl wait --for=condition=Ready --timeout=0 "$@" > /dev/null; }
ask() { curl -fsS --max-time 20 -H "Authorization: Bearer $admin_token" "http://$collector:9477/$1"; }
shows() { ask metrics > metrics.prom && grep -qF "$1" metrics.prom; }
has_ended() { ask api/v1/nodes/gpu001/history > "$share/history.json" && grep -qE '"type":"(returned|quarantined)"' "$share/history.json"; }
has_started_jobs() { (($(grep -c started "$share/job.txt") == $1)); }
has_no_agent() { [ "$(kubectl --namespace rackmedic get pods --output name)" = pod/rackmedic-collector-0 ]; }
keep() { kubectl get "${@:2}" --output json > "$share/$1"; }

ip link set lo up
ip tuntap add tap0 mode tap
ip address add $outside/24 dev tap0
ip link set tap0 up
ip route add 10.244.0.0/24 via 198.51.100.2
start_control_plane
# On a busy machine, two emulated processors spend much of their time waiting for each other.
export VM_CPUS=1 VM_MEM=4096 VM_TAP=tap0 VM_SYSTEMD=yes VM_TIMEOUT=3000
{ "$here/run-in-vm.sh" "$1" "$2" &> vm.log || touch vm.failed; touch vm.ended; } &
vm=$!
await quietly kubectl get --raw /readyz

kubectl create namespace rackmedic
kubectl label namespace rackmedic pod-security.kubernetes.io/enforce=privileged
helm upgrade --install rackmedic "$here/../../../../deploy/helm/rackmedic" --namespace rackmedic --values "$here/values.yaml" > helm.log
# On a busy machine the emulated collector needs minutes to start. No controller has made its pod yet.
kubectl --namespace rackmedic patch statefulset rackmedic-collector --patch '{"spec": {"template": {"spec": {"containers": [
  {"name": "collector", "startupProbe": {"periodSeconds": 10, "timeoutSeconds": 10}, "livenessProbe": {"periodSeconds": 60}}]}}}}'
kubectl create --filename "$here/objects.yaml"
start_controllers
start_dns

await is_ready node/gpu001
await is_ready --namespace rackmedic pod/rackmedic-collector-0
in_collector cat /var/lib/rackmedic/collector/join.token |
  kubectl --namespace rackmedic create secret generic rackmedic-join --from-file=join.token=/dev/stdin
# Only now, because a kubelet that has missed a Secret looks for it again as late as two minutes on.
kubectl label node gpu001 rdma=true
admin_token=$(in_collector cat /var/lib/rackmedic/collector/admin.token)
collector=$(kubectl --namespace rackmedic get pod rackmedic-collector-0 --output 'jsonpath={.status.podIP}')

await shows 'rackmedic_node_health{node="gpu001",state="healthy"} 1'
await shows 'rackmedic_rdma_port_link_downed_total{node="gpu001",device="rxe0",port="1"}'
await has_started_jobs 1
keep job-before.json pods
touch "$share/flap"

await has_ended
grep -qF '"type":"returned"' "$share/history.json" || give_up "the node's return"
await has_started_jobs 2
await quietly kubectl wait --for=condition=RackmedicHealthy --timeout=0 node/gpu001
in_collector rackmedic status > "$share/status.txt"
ask api/v1/repairs > "$share/repairs.json"
keep node.json node gpu001
keep pods.json pods --namespace rackmedic
cp audit.log "$share"

kubectl label node gpu001 rdma-
await has_no_agent
touch "$share/finish"
wait $vm
[ ! -e vm.failed ] || give_up "the VM"
