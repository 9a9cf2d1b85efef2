# What cluster.sh creates beside the chart.
apiVersion: v1
kind: PersistentVolume
metadata: {name: collector}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volume}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [gpu001]}]}]}
---
# A job that takes 15 seconds to stop, so that a repair which did not wait for it would show.
apiVersion: apps/v1
kind: Deployment
metadata: {name: train, namespace: default}
spec:
  selector: {matchLabels: {app: train}}
  template:
    metadata: {labels: {app: train}}
    spec:
      terminationGracePeriodSeconds: 120
      containers:
        - name: train
          image: localhost/busybox:test
          imagePullPolicy: Never
          command:
            - sh
            - -c
            - |
              trap 'sleep 15; date "+%s stopped $HOSTNAME" >> /share/job.txt; exit' TERM
              date "+%s started $HOSTNAME" >> /share/job.txt
              sleep inf &
              wait
          volumeMounts: [{name: share, mountPath: /share}]
      volumes: [{name: share, hostPath: {path: /mnt}}]
