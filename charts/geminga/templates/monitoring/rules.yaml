{{- if and (.Values.monitoring).enabled .Values.monitoring.rules.enabled }}
{{- $values := .Values.monitoring.rules }}
{{- $file := .Files.Get "monitoring/alerts.yaml" | fromYaml }}
{{- $own := printf "geminga_cluster=%q" (include "geminga.scrapedAs" .) }}
{{- /* An AlertmanagerConfig takes only the alerts that have its Kubernetes namespace in this label. */}}
{{- $labels := merge (dict) $values.alertLabels (dict "namespace" .Release.Namespace) }}
{{- $threshold := "> [0-9.]+$" }}
{{- $names := list }}
{{- $groups := list }}
{{- range $group := $file.groups }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- $names = append $names $rule.alert }}
{{- $changes := get $values.alerts $rule.alert | default dict }}
{{- $expr := trim $rule.expr | replace "geminga_cluster!=\"\"" $own }}
{{- if hasKey $changes "threshold" }}
{{- if not (regexMatch $threshold $expr) }}
{{- fail (printf "monitoring.rules.alerts.%s cannot have a threshold, since that alert has none" $rule.alert) }}
{{- end }}
{{- $expr = regexReplaceAllLiteral $threshold $expr (printf "> %s" (toJson $changes.threshold)) }}
{{- end }}
{{- $_ := mergeOverwrite $rule (pick $changes "for") (dict "expr" $expr) }}
{{- $_ := mergeOverwrite $rule.labels $labels (pick $changes "severity") }}
{{- with $values.docsUrl }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s/%s" (trimSuffix "/" .) (trimPrefix "docs/" $rule.annotations.runbook)) }}
{{- end }}
{{- if dig "enabled" true $changes }}
{{- $rules = append $rules $rule }}
{{- end }}
{{- end }}
{{- $groups = append $groups (dict "name" $group.name "rules" $rules) }}
{{- end }}
{{- range keys $values.alerts }}
{{- if not (has . $names) }}
{{- fail (printf "monitoring.rules.alerts has %q, which is none of: %s" . (join ", " $names)) }}
{{- end }}
{{- end }}
{{ include "geminga.monitoringObject" (list . "alerts" (include "geminga.name" .) "PrometheusRule" "rules") }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
