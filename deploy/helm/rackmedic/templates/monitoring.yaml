{{- $name := include "rackmedic.name" . }}
{{- if and .Values.serviceMonitor.enabled .Values.collector.enabled }}
{{- $monitor := .Values.serviceMonitor }}
{{- $shards := list (ternary "health" "" (gt (int $monitor.shards) 0)) }}
{{- range until (int $monitor.shards) }}{{ $shards = append $shards (toString .) }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $monitor.labels }}
spec:
  selector:
    matchLabels: {{- include "rackmedic.selector" (list . "collector") | nindent 6 }}
  endpoints:
    {{- range $shards }}
    - port: http
      {{- include "rackmedic.scrapeOptions" $ | nindent 6 }}
      {{- if . }}
      params: {shard: [{{ quote . }}]}
      {{- end }}
      # The alerts need this job's name, and an instance that outlasts the pod's address.
      relabelings:
        - {targetLabel: job, replacement: rackmedic}
        - {targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
        {{- if and . (ne . "health") }}
        - {targetLabel: shard, replacement: {{ quote . }}}
        {{- end }}
    {{- end }}
    {{- range (ternary (without $shards "health") (list) (eq (toString $monitor.dcgm) "true")) }}
    - port: http
      {{- include "rackmedic.scrapeOptions" $ | nindent 6 }}
      path: /metrics/dcgm
      {{- if . }}
      params: {shard: [{{ quote . }}]}
      {{- end }}
      honorLabels: true
      # Without the drop, the collector's own pod would seem to have every free GPU.
      relabelings:
        - {targetLabel: job, replacement: dcgm-exporter}
        - {targetLabel: shard, replacement: {{ default "0" . | quote }}}
        - {action: labeldrop, regex: namespace|pod|container}
      metricRelabelings: [{action: labeldrop, regex: shard}]
    {{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson .Values.prometheusRule.labels }}
spec: {{- .Files.Get "files/rules.yml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard-{{ base $path | trimSuffix ".json" }}
  labels: {{ toJson $.Values.dashboards.labels }}
data:
  rackmedic-{{ base $path }}: {{ $.Files.Get $path | quote }}
{{- end }}
{{- end }}
