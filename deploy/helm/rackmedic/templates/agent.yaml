{{- if .Values.agent.enabled }}
{{- $agent := .Values.agent }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rackmedic.name" . }}-agent
data:
  agent.yaml: {{ toYaml $agent.settings | quote }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "rackmedic.name" . }}-agent
  labels: {{- include "rackmedic.selector" (list . "agent") | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "rackmedic.selector" (list . "agent") | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {{- include "rackmedic.selector" (list . "agent") | nindent 8 }}
      annotations:
        checksum/settings: {{ toYaml $agent.settings | sha256sum }}
    spec:
      hostPID: true
      hostIPC: true
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      automountServiceAccountToken: false
      enableServiceLinks: false
      # When it is told to stop, it first finishes a disruptive repair.
      terminationGracePeriodSeconds: 660
      priorityClassName: {{ $agent.priorityClassName | quote }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson $agent.nodeSelector }}
      tolerations: {{ toJson $agent.tolerations }}
      containers:
        - name: agent
          image: {{ include "rackmedic.image" (list . "agent") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          securityContext: {privileged: true}
          resources: {{ toJson $agent.resources }}
          env:
            - name: RACKMEDIC_NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: RACKMEDIC_COLLECTOR, value: {{ include "rackmedic.collectorAddresses" . | quote }}}
            - {name: RACKMEDIC_SCOPES, value: "true"}
            - {name: PROGRAM_FOLDER, value: {{ $agent.programFolder | quote }}}
          volumeMounts:
            - {name: settings, mountPath: /etc/rackmedic, readOnly: true}
            - {name: program, mountPath: {{ printf "/host%s" $agent.programFolder | quote }}}
            - {name: run, mountPath: /host/run/rackmedic}
      volumes:
        - name: settings
          projected:
            defaultMode: 0400
            sources:
              - configMap: {name: {{ include "rackmedic.name" . }}-agent}
              - secret: {name: {{ $agent.joinTokenSecret }}}
        - name: program
          hostPath: {path: {{ $agent.programFolder | quote }}, type: DirectoryOrCreate}
        - name: run
          hostPath: {path: /run/rackmedic, type: DirectoryOrCreate}
{{- end }}
