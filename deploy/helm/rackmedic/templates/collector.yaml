{{- if .Values.collector.enabled }}
{{- $collector := .Values.collector }}
{{- $name := include "rackmedic.collector" . }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $collector.tlsSecret) }}
{{- if and (gt (int $collector.replicas) 1) (not $collector.database.url) }}
{{- fail "More than one collector needs collector.database.url." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  collector.yaml: {{ include "rackmedic.collectorSettings" . | quote }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "rackmedic.selector" (list . "collector") | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $collector.replicas }}
  selector:
    matchLabels: {{- include "rackmedic.selector" (list . "collector") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "rackmedic.selector" (list . "collector") | nindent 8 }}
      annotations:
        checksum/settings: {{ include "rackmedic.collectorSettings" . | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson $collector.nodeSelector }}
      tolerations: {{ toJson $collector.tolerations }}
      affinity: {{ toJson $collector.affinity }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: collector
          image: {{ include "rackmedic.image" (list . "collector") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{ prepend $collector.extraArgs "collector" | toJson }}
          {{- with $collector.javaOptions }}
          env:
            - {name: RACKMEDIC_JAVA_OPTIONS, value: {{ quote . }}}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources: {{ toJson $collector.resources }}
          ports:
            - {name: http, containerPort: 9477}
            - {name: agents, containerPort: 9478}
          # Not /readyz: agents must reach a standby too, and metrics a leader whose database is away.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: data, mountPath: /var/lib/rackmedic}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/rackmedic, readOnly: true}
            {{- if $collector.database.passwordSecret }}
            - {name: database, mountPath: /etc/rackmedic-database, readOnly: true}
            {{- end }}
            {{- if $collector.tlsSecret }}
            - {name: tls, mountPath: /etc/rackmedic-tls, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: settings, configMap: {name: {{ $name }}}}
        {{- with $collector.database.passwordSecret }}
        - {name: database, secret: {secretName: {{ . }}, defaultMode: 0440}}
        {{- end }}
        {{- with $collector.tlsSecret }}
        - {name: tls, secret: {secretName: {{ . }}, defaultMode: 0440}}
        {{- end }}
  {{- if $collector.database.url }}
        - {name: data, emptyDir: {}}
  {{- else }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $collector.volume.size }}}}
        {{- with $collector.volume.storageClassName }}
        storageClassName: {{ . }}
        {{- end }}
  {{- end }}
{{- end }}
