{{- if .Values.collector.enabled }}
{{- $name := include "rackmedic.collector" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "rackmedic.selector" (list . "collector") | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "rackmedic.selector" (list . "collector") | nindent 4 }}
  ports:
    - {name: http, port: 9477, targetPort: http}
{{- range $index := until (int .Values.collector.replicas) }}
---
# Agents connect to every collector, at an address that outlasts its pod.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $index }}
spec:
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ $index }}
  ports:
    - {name: http, port: 9477, targetPort: http}
    - {name: agents, port: 9478, targetPort: agents}
{{- end }}
{{- end }}
