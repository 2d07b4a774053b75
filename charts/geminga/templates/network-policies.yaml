{{/* Takes the root, a component and the labels of its pods. A policy up to its rules. */}}
{{- define "geminga.networkPolicy" -}}
{{- $name := printf "%s-%s" (include "geminga.name" (index . 0)) (index . 1) -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "geminga.metadata" (list (index . 0) (index . 1) $name) | nindent 2 }}
spec:
  podSelector: { matchLabels: {{ toJson (index . 2) }} }
  policyTypes: [Ingress]
  ingress:
{{- end -}}

{{/* Takes the root. The rule for the port of metrics, if there is one. */}}
{{- define "geminga.scrapers" -}}
{{- if (.Values.monitoring).enabled }}
    {{- /* A rule with an empty `from` would let everyone in. */}}
    {{- if not .Values.monitoring.scrapers }}
    {{- fail "monitoring.scrapers must name your Prometheus, or the network policies keep it out: see docs/monitoring.md" }}
    {{- end }}
    - ports: [{ port: 9464 }]
      from: {{- toYaml .Values.monitoring.scrapers | nindent 8 }}
{{- end }}
{{- end -}}

{{- /* The ports of probes are open to all, since not every network tells the kubelet from others. */}}
{{- if .Values.networkPolicy.enabled }}
{{- $name := include "geminga.name" . }}
{{- $servers := dict "geminga.dev/cluster" $name }}
{{- $component := "app.kubernetes.io/component" }}
{{- if .Values.operator.enabled }}
---
{{ include "geminga.networkPolicy" (list . "operator" (include "geminga.selector" (list . "operator") | fromYaml)) }}
    - ports: [{ port: 8080 }]
{{- end }}
{{- if .Values.cluster.enabled }}
---
{{ include "geminga.networkPolicy" (list . "broker" (merge (dict $component "broker") $servers)) }}
    - ports: [{ port: 6650 }, { port: 6652 }, { port: 6660 }, { port: 8080 }]
      {{- with .Values.networkPolicy.clients }}
      from:
        - podSelector: { matchLabels: { app.kubernetes.io/name: geminga } }
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- include "geminga.scrapers" . }}
---
{{ include "geminga.networkPolicy" (list . "bookie" (merge (dict $component "bookie") $servers)) }}
    - ports: [{ port: 3181 }, { port: 3182 }]
      from:
        - podSelector: { matchLabels: {{ toJson $servers }} }
    - ports: [{ port: 8000 }]
    {{- include "geminga.scrapers" . }}
---
{{ include "geminga.networkPolicy" (list . "offloader" (merge (dict $component "offloader") $servers)) }}
    - ports: [{ port: 8081 }]
    {{- include "geminga.scrapers" . }}
{{- if not .Values.etcd.external }}
{{- $members := include "geminga.selector" (list . "etcd") | fromYaml }}
---
{{ include "geminga.networkPolicy" (list . "etcd" $members) }}
    - ports: [{ port: 2379 }]
      from:
        - podSelector: { matchLabels: {{ toJson $servers }} }
    - ports: [{ port: 2379 }, { port: 2380 }]
      from:
        - podSelector: { matchLabels: {{ toJson $members }} }
    - ports: [{ port: 2381 }]
{{- end }}
{{- end }}
{{- end }}
