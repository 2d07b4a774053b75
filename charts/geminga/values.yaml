image:
  # The names that `npm run images` gives by default.
  registry: localhost
  # By default, the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

operator:
  # Without it, another operator must run this Kubernetes namespace.
  enabled: true
  # One leads, and the others stand by. Messages flow without any.
  replicas: 1
  # Further Kubernetes namespaces whose Clusters it runs, or ['*'] for all.
  namespaces: []
  # The flags of `geminga operator`, as in `resync-interval: 5m`.
  settings: {}
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  # See `kubectl explain brokerpool.spec.pod`.
  pod: {}

# It also takes the name, policies, peers, objectStore and externalService of `kubectl explain gcluster.spec`.
cluster:
  # Without it, only the operator is installed.
  enabled: true
  # Where topics with a lakehouse policy keep their tables:
  # objectStore:
  #   location: s3://BUCKET/geminga
  #   s3: { region: eu-west-1 }
  #   credentialsSecret: lake-key

# The rest of `kubectl explain gcluster.spec.auth` goes here too: tokens, passwords and client certificates.
auth:
  # Service accounts sign in with their tokens. Without it, anyone may do anything.
  enabled: true
  # Besides the operator and the service account RELEASE-admin.
  superusers: []

tls:
  # To change it, uninstall and install again.
  enabled: true
  # Further names and addresses for the certificate, such as a load balancer's.
  extraHosts: []
  # The chart makes a CA and a certificate once. With Argo CD or `helm template` it would do so every time, so give:
  # caConfigMap: my-ca
  # and either:
  # secret: my-certificate
  # or, for cert-manager:
  # issuerRef: { kind: ClusterIssuer, name: my-issuer }

networkPolicy:
  # Only the cluster's own pods may then reach etcd and the bookies, if the network enforces policies.
  enabled: true
  # Who may reach the brokers, as in a rule's `from`. By default, all.
  clients: []

etcd:
  # To use your own etcd and install none, give what `kubectl explain gcluster.spec.etcd` lists:
  # external:
  #   url: etcds://etcd.example.com:2379/geminga
  #   caSecret: etcd-ca
  tls:
    # Members and clients must show a certificate from etcd's own CA. It cannot be changed later.
    enabled: true
    # With Argo CD or `helm template`, set this, or give a memberSecret and a clientSecret.
    certManager: false
  image: registry.k8s.io/etcd:3.6.5-0
  pullPolicy: IfNotPresent
  # 1, 3 or 5. Neither this nor the storage can be changed later.
  replicas: 3
  storage:
    size: 4Gi
  compactionRetention: 1h
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 2Gi }
  pod: {}

# The rest of `kubectl explain brokerpool.spec` goes here too: settings, resources, autoscaling and more.
brokers:
  # An upgrade scales the pool only if it changes this number.
  replicas: 2

# The rest of `kubectl explain bookiepool.spec` goes here too.
bookies:
  replicas: 3
  storage:
    journal: { size: 10Gi }
    data: { size: 50Gi }

# The rest of `kubectl explain gcluster.spec.offloaders` goes here too.
offloaders:
  # With none, brokers write the tables.
  replicas: 0

monitoring:
  # Gives each pod a port for Prometheus, and adds the three below. A change restarts the pods, one at a time.
  enabled: false
  # Who may reach those ports, as in a rule's `from`. They have no sign-in, so the network policies need this:
  # - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  #   podSelector: { matchLabels: { app.kubernetes.io/name: prometheus } }
  scrapers: []
  # For the PodMonitors and the PrometheusRule, so that your Prometheus selects them.
  labels: {}
  podMonitors:
    enabled: true
    # At most 2m, since the alerts take rates over 5m.
    interval: 30s
    metricRelabelings: []
  rules:
    enabled: true
    # On every alert, for Alertmanager's routes.
    alertLabels: {}
    # Where docs/ can be read. With it, alerts have a runbook_url.
    docsUrl: ''
    # Changes to those in monitoring/alerts.yaml:
    # GemingaBacklogOld: { threshold: 600, for: 5m, severity: critical }
    # GemingaTopicThrottled: { enabled: false }
    alerts: {}
  dashboard:
    enabled: true
    # What Grafana's sidecar looks for.
    labels: { grafana_dashboard: '1' }
    annotations: {}
    # Where the sidecar looks. By default, the release's.
    namespace: ''
