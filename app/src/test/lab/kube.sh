#!/usr/bin/env bash
# kube.sh FOLDER PROGRAMS PORT PORT PORT: a real etcd, API server and disruption controller on loopback,
# until it is killed. There is no kubelet, so the tests make nodes and pods themselves.
set -euo pipefail
cd "$1"
export PATH=$2:$PATH HOME=$PWD KUBECONFIG=$PWD/kubeconfig NO_PROXY=127.0.0.1
etcd=http://127.0.0.1:$3 server=https://127.0.0.1:$5 token=$(openssl rand -hex 16)

openssl genrsa -out accounts.key 2048 2> /dev/null
echo "$token,admin,1,system:masters" > tokens.csv
etcd --data-dir etcd --unsafe-no-fsync --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
  --listen-peer-urls "http://127.0.0.1:$4" &> etcd.log &
kube-apiserver --etcd-servers="$etcd" --cert-dir=certs --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
  --secure-port="$5" --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24 \
  --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-key-file=accounts.key \
  --service-account-signing-key-file=accounts.key --service-account-issuer="$server" \
  --allow-privileged --disable-admission-plugins=ServiceAccount &> apiserver.log &
until [ -s certs/apiserver.crt ]; do sleep .2; done
kubectl config set-cluster lab --server="$server" --certificate-authority=certs/apiserver.crt
kubectl config set-credentials admin --token="$token"
kubectl config set-context lab --cluster=lab --user=admin
kubectl config use-context lab
until kubectl get --raw /readyz &> /dev/null && kubectl get namespace default &> /dev/null; do sleep .5; done
kube-controller-manager --kubeconfig="$KUBECONFIG" --controllers=disruption --leader-elect=false \
  --secure-port=0 &> controller.log &

# The collector gets what the chart grants, and no more.
helm install rackmedic "$(dirname "$0")/../../../../deploy/helm/rackmedic" --namespace rackmedic --create-namespace \
  --set collector.settings.jobs.drainDeadline=1h \
  --set collector.settings.kubernetes.evict=true --set 'rbac.devicePluginNamespaces={default}' > helm.log
cp kubeconfig collector.kubeconfig
kubectl --kubeconfig collector.kubeconfig config set-credentials admin \
  --token="$(kubectl --namespace rackmedic create token rackmedic-collector)"
echo ready
wait
