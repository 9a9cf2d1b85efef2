{{- define "rackmedic.name" -}}
{{ ternary .Release.Name (printf "%s-rackmedic" .Release.Name) (contains "rackmedic" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "rackmedic.collector" -}}
{{ include "rackmedic.name" . }}-collector
{{- end }}

{{/* These take a list: the root, and "agent" or "collector". */}}
{{- define "rackmedic.selector" -}}
app.kubernetes.io/name: rackmedic
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "rackmedic.image" -}}
{{- $root := first . }}
{{- with $root.Values.image.registry }}{{ trimSuffix "/" . }}/{{ end }}rackmedic-{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end }}

{{- define "rackmedic.collectorAddresses" -}}
{{- $addresses := .Values.agent.collectors }}
{{- if .Values.collector.enabled }}
{{- range $index := until (int .Values.collector.replicas) }}
{{- $addresses = append $addresses (printf "%s-%d.%s.svc:9478" (include "rackmedic.collector" $) $index $.Release.Namespace) }}
{{- end }}
{{- end }}
{{- required "Without a collector in this release, set agent.collectors." (join "," $addresses) }}
{{- end }}

{{- define "rackmedic.collectorSettings" -}}
{{- $collector := .Values.collector }}
{{- $own := dict "data" "/var/lib/rackmedic/collector" "listen" ":9477" "agentListen" ":9478" }}
{{- $settings := mergeOverwrite (dict "scheduler" "kubernetes") (deepCopy $collector.settings) $own }}
{{- if eq $settings.scheduler "kubernetes" }}
{{- $settings = mergeOverwrite (dict "kubernetes" (dict "ignoreNamespaces" (list "kube-system" .Release.Namespace))) $settings }}
{{- end }}
{{- with $collector.database.url }}{{ $_ := set $settings "database" . }}{{ end }}
{{- if $collector.database.passwordSecret }}{{ $_ := set $settings "databasePasswordFile" "/etc/rackmedic-database/password" }}{{ end }}
{{- if $collector.tlsSecret }}{{ $_ := set $settings "tls" (dict "certificate" "/etc/rackmedic-tls/tls.crt" "key" "/etc/rackmedic-tls/tls.key") }}{{ end }}
{{- with .Values.serviceMonitor.shards }}{{ $settings = mergeOverwrite $settings (dict "metrics" (dict "shards" .)) }}{{ end }}
{{- toYaml $settings }}
{{- end }}

{{/* What all endpoints of the ServiceMonitor have in common. */}}
{{- define "rackmedic.scrapeOptions" -}}
{{- $monitor := .Values.serviceMonitor -}}
interval: {{ $monitor.interval }}
{{- if .Values.collector.tlsSecret }}
scheme: https
tlsConfig: {{ toJson $monitor.tlsConfig }}
{{- end }}
{{- with $monitor.tokenSecret }}
authorization: {credentials: {name: {{ . }}, key: token}}
{{- end }}
{{- end }}
