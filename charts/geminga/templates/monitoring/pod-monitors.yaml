{{- if (.Values.monitoring).enabled }}
{{- range $servers := list "brokers" "bookies" "offloaders" }}
{{- if hasKey ((get $.Values $servers | default dict).settings | default dict) "metrics-port" }}
{{- fail (printf "%s.settings cannot have metrics-port, which monitoring.enabled decides" $servers) }}
{{- end }}
{{- end }}
{{- $values := .Values.monitoring.podMonitors }}
{{- $name := include "geminga.name" . }}
{{- $selectors := dict }}
{{- if .Values.operator.enabled }}
{{- $_ := set $selectors "operator" (include "geminga.selector" (list . "operator") | fromYaml) }}
{{- end }}
{{- if .Values.cluster.enabled }}
{{- range list "broker" "bookie" "offloader" }}
{{- $_ := set $selectors . (dict "geminga.dev/cluster" $name "app.kubernetes.io/component" .) }}
{{- end }}
{{- if not .Values.etcd.external }}
{{- $_ := set $selectors "etcd" (include "geminga.selector" (list . "etcd") | fromYaml) }}
{{- end }}
{{- end }}
{{- range $component, $selector := ternary $selectors (dict) $values.enabled }}
---
{{ include "geminga.monitoringObject" (list $ $component (printf "%s-%s" $name $component) "PodMonitor" "podMonitors") }}
spec:
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  podMetricsEndpoints:
    - port: {{ eq $component "operator" | ternary "http" "metrics" }}
      path: /metrics
      interval: {{ $values.interval }}
      relabelings:
        - { action: replace, targetLabel: geminga_cluster, replacement: {{ include "geminga.scrapedAs" $ | quote }} }
        - { action: replace, targetLabel: job, replacement: geminga-{{ $component }} }
        - { action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name] }
        {{- /* Or Prometheus would rename the label of Geminga's namespaces to exported_namespace. */}}
        - { action: replace, targetLabel: kubernetes_namespace, sourceLabels: [__meta_kubernetes_namespace] }
        - { action: labeldrop, regex: namespace }
      {{- with $values.metricRelabelings }}
      metricRelabelings: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
