{{- if not (or .Values.cluster.enabled .Values.operator.enabled) }}
{{- fail "there is nothing to install: enable the cluster or the operator" }}
{{- end }}
{{- if .Values.cluster.enabled }}
{{- $name := include "geminga.name" . }}
apiVersion: geminga.dev/v1alpha1
kind: Cluster
metadata: {{- include "geminga.metadata" (list . "cluster" $name) | nindent 2 }}
spec:
  {{- if .Values.etcd.external }}
  etcd: {{- toYaml .Values.etcd.external | nindent 4 }}
  {{- else }}
  {{- $members := list }}
  {{- range until (int .Values.etcd.replicas) }}
  {{- $members = append $members (printf "%s:2379" (include "geminga.etcdHost" (list $ .))) }}
  {{- end }}
  etcd:
    url: {{ ternary "etcds" "etcd" .Values.etcd.tls.enabled }}://{{ join "," $members }}
    {{- if .Values.etcd.tls.enabled }}
    {{- $secret := (include "geminga.etcdSecrets" . | fromYaml).client | quote }}
    caSecret: {{ $secret }}
    certificateSecret: {{ $secret }}
    {{- end }}
  {{- end }}
  {{- $auth := omit .Values.auth "enabled" "superusers" }}
  {{- if .Values.auth.enabled }}
  {{- $admin := printf "system:serviceaccount:%s:%s-admin" .Release.Namespace $name }}
  auth: {{- set $auth "superusers" (prepend (.Values.auth.superusers | default list) $admin) | toYaml | nindent 4 }}
  {{- else if or $auth .Values.auth.superusers }}
  {{- fail "the other values of auth need auth.enabled" }}
  {{- end }}
  {{- if .Values.tls.enabled }}
  tls: {{- include "geminga.tls" . | nindent 4 }}
  {{- end }}
  {{- if (.Values.monitoring).enabled }}
  metrics: { enabled: true }
  {{- end }}
  images:
    broker: {{ include "geminga.image" (list . "broker") | quote }}
    bookie: {{ include "geminga.image" (list . "bookie") | quote }}
    pullPolicy: {{ .Values.image.pullPolicy }}
    {{- with .Values.image.pullSecrets }}
    pullSecrets: {{- toYaml . | nindent 6 }}
    {{- end }}
  {{- $own := ternary (dict "operatorNamespace" .Release.Namespace) (dict) .Values.operator.enabled }}
  {{- with merge (omit .Values.cluster "enabled") $own }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if (.Values.offloaders).replicas }}
  offloaders:
    replicas: {{ toJson .Values.offloaders.replicas }}
    {{- with include "geminga.servers" .Values.offloaders | trim }}
    {{- . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- range $kind, $pool := dict "BrokerPool" .Values.brokers "BookiePool" .Values.bookies }}
---
apiVersion: geminga.dev/v1alpha1
kind: {{ $kind }}
metadata: {{- include "geminga.metadata" (list $ (lower $kind) $name) | nindent 2 }}
spec:
  cluster: {{ quote $name }}
  {{- /* Not replicas, which belongs to kubectl scale and autoscalers. */}}
  declaredReplicas: {{ toJson $pool.replicas }}
  {{- with include "geminga.servers" $pool | trim }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
