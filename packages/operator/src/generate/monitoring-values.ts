import { z } from 'zod';
import { DNS_LABEL, passedOn, texts } from '../resources/schema.ts';

const labelName = z.string().regex(/^[a-zA-Z_]\w*$/);

const alertChanges = z.object({
  enabled: z.boolean().optional(),
  threshold: z.number().min(0).optional().describe('Replaces the number that its expression ends with.'),
  for: z
    .string()
    .regex(/^\d+[smhd]$/)
    .optional()
    .describe('How long the condition must last, as in 5m.'),
  severity: z.string().min(1).optional(),
});

export const monitoringValues = z.object({
  enabled: z.boolean().describe('Gives each pod a port for Prometheus. A change restarts them.'),
  scrapers: z.array(passedOn()).describe("Who may reach those ports, as in a rule's from."),
  labels: texts.describe('For the PodMonitors and the PrometheusRule, so that your Prometheus selects them.'),
  podMonitors: z.object({
    enabled: z.boolean(),
    interval: z
      .string()
      .regex(/^(([1-9]\d?|1[01]\d|120)s|[12]m)$/)
      .describe('From 1s to 2m, since the alerts take rates over 5m.'),
    metricRelabelings: z.array(passedOn()).describe('As in a PodMonitor, to drop series.'),
  }),
  rules: z.object({
    enabled: z.boolean(),
    alertLabels: z.record(labelName, z.string()).describe("On every alert, for Alertmanager's routes."),
    docsUrl: z
      .string()
      .regex(/^(https?:\/\/[^\s{}]+)?$/)
      .describe('Where docs/ can be read. With it, alerts have a runbook_url.'),
    alerts: z.record(z.string(), alertChanges).describe('Changes to the alerts, by name.'),
  }),
  dashboard: z.object({
    enabled: z.boolean(),
    labels: texts.describe("What Grafana's sidecar looks for."),
    annotations: texts,
    namespace: z
      .string()
      .regex(new RegExp(`^(${DNS_LABEL})?$`))
      .describe("Where the sidecar looks. By default, the release's."),
  }),
});
