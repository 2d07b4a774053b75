# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.geminga.dev
spec:
  group: geminga.dev
  scope: Namespaced
  names:
    kind: Cluster
    plural: clusters
    singular: cluster
    shortNames:
      - gcluster
    categories:
      - geminga
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Brokers
          type: integer
          jsonPath: .status.readyBrokers
        - name: Bookies
          type: integer
          jsonPath: .status.readyBookies
        - name: Offloaders
          type: integer
          jsonPath: .status.readyOffloaders
        - name: Address
          type: string
          jsonPath: .status.grpcAddress
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                name:
                  description: The cluster's name within Geminga. By default, that of the resource.
                  type: string
                  maxLength: 255
                  pattern: ^[.]*[-=:A-Za-z0-9_][-=:A-Za-z0-9_.]*$
                  x-kubernetes-validations:
                    - rule: self != '__local__'
                      message: __local__ is reserved
                etcd:
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 2048
                      pattern: ^etcds?:\/\/[^\s@]+$
                      description: etcd://HOST:PORT[,HOST:PORT][/PREFIX], or etcds:// for TLS.
                    caSecret:
                      description: A Secret whose ca.crt signed etcd's certificate.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    certificateSecret:
                      description: A Secret with the tls.crt and tls.key to show to etcd.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    credentialsSecret:
                      description: A Secret with the username and password to sign in with.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  required:
                    - url
                  description: Where the metadata is kept. That etcd must compact its history by itself.
                images:
                  type: object
                  properties:
                    broker:
                      type: string
                      maxLength: 1024
                      pattern: ^\S+$
                      description: The image of brokers and offloaders.
                    bookie:
                      type: string
                      maxLength: 1024
                      pattern: ^\S+$
                      description: The image of bookies.
                    pullPolicy:
                      default: IfNotPresent
                      description: When they are pulled.
                      type: string
                      enum:
                        - Always
                        - IfNotPresent
                        - Never
                    pullSecrets:
                      description: The Secrets to pull them with.
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  required:
                    - broker
                    - bookie
                  description: What the pools run. A change restarts one pod at a time, bookies first.
                operatorNamespace:
                  description: Only the operator in this Kubernetes namespace runs it, even if others watch this one.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                auth:
                  description: Makes clients sign in. Service accounts always can, with a token for the audience in the status.
                    Without it, anyone may do anything.
                  type: object
                  properties:
                    superusers:
                      description: The roles that may do everything, besides the operator.
                      maxItems: 100
                      type: array
                      items:
                        type: string
                        maxLength: 255
                        pattern: ^([.][^,\p{Cc}\p{Zl}\p{Zp}]*)?[^,\p{Cc}\p{Zl}\p{Zp}\p{Zs}.]([^,\p{Cc}\p{Zl}\p{Zp}]*[^,\p{Cc}\p{Zl}\p{Zp}\p{Zs}])?$
                    tokens:
                      description: Also accepts JSON Web Tokens that are not Kubernetes' own.
                      type: object
                      properties:
                        secret:
                          description: A Secret whose secret.key signs tokens, as in geminga tokens create.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        publicKeySecret:
                          description: A Secret whose public.key verifies tokens.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        jwksUrl:
                          description: Where an identity provider's keys are.
                          type: string
                          maxLength: 1024
                          pattern: ^https:\/\/[^\s@]+$
                        issuer:
                          description: The issuer that a token must name.
                          type: string
                          maxLength: 1024
                          pattern: ^\S+$
                        audience:
                          description: The audience that a token must name.
                          type: string
                          maxLength: 1024
                          pattern: ^\S+$
                        roleClaim:
                          description: The claim that has the role. By default, sub.
                          type: string
                          maxLength: 1024
                          pattern: ^\S+$
                      x-kubernetes-validations:
                        - rule: has(self.secret) || has(self.publicKeySecret) || has(self.jwksUrl)
                          message: tokens need a secret, a publicKeySecret or a jwksUrl
                    passwordsSecret:
                      description: A Secret whose passwords has a line for each user, as in --password-file.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    clientCaSecret:
                      description: A Secret whose ca.crt signs clients' certificates. The common name is the role.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    anonymousRole:
                      description: The role of a client that has no credentials.
                      type: string
                      maxLength: 255
                      pattern: ^([.][^\p{Cc}\p{Zl}\p{Zp}]*)?[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}.]([^\p{Cc}\p{Zl}\p{Zp}]*[^\p{Cc}\p{Zl}\p{Zp}\p{Zs}])?$
                tls:
                  description: Makes every port of every pod speak TLS, but for that of metrics.
                  type: object
                  properties:
                    secret:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A Secret with the tls.crt and tls.key of all pods. It must be valid for
                        NAME.KUBERNETES_NAMESPACE.svc.
                    caConfigMap:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A ConfigMap whose ca.crt signed that. The operator reads it too.
                  required:
                    - secret
                    - caConfigMap
                peers:
                  description: The other clusters that namespaces can be replicated to.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^\w[-=:.\w]*$
                        description: The name that the other cluster has for itself.
                      address:
                        type: string
                        maxLength: 2048
                        pattern: ^[^\s@?#]+$
                        description: "Its gRPC address: grpcs://HOST:PORT, or HOST:PORT without TLS. Commas go between several."
                      credentialsSecret:
                        description: A Secret with any of token, ca.crt, tls.crt and tls.key. Naming one restarts the brokers.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    required:
                      - name
                      - address
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                policies:
                  description: The policies of this cluster, in which -1 is no limit. Any other that is set on it is removed.
                  type: object
                  properties:
                    persistence:
                      type: object
                      required:
                        - ensemble
                        - writeQuorum
                        - ackQuorum
                      properties:
                        ensemble:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many bookies a ledger is spread over
                        writeQuorum:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many of them are sent each entry
                        ackQuorum:
                          type: integer
                          minimum: 1
                          maximum: 32
                          description: How many of those must sync it before it is confirmed
                      description: How new messages and acknowledgements are replicated.
                      x-kubernetes-validations:
                        - rule: self.ackQuorum <= self.writeQuorum
                          message: ackQuorum cannot be above writeQuorum
                        - rule: self.writeQuorum <= self.ensemble
                          message: writeQuorum cannot be above ensemble
                    retention:
                      type: object
                      required:
                        - timeSeconds
                        - sizeBytes
                      properties:
                        timeSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long
                        sizeBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size
                      description: How much is kept after every subscription has acknowledged it.
                      x-kubernetes-validations:
                        - rule: (self.timeSeconds == 0) == (self.sizeBytes == 0)
                          message: "a time or a size of 0 keeps nothing, so both must be 0 or neither: -1 is no limit"
                    messageTtl:
                      type: object
                      required:
                        - seconds
                      properties:
                        seconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Counted from when it was stored or, if it is delayed, came due
                      description: When an unacknowledged message expires.
                    backlogQuota:
                      type: object
                      required:
                        - limitBytes
                        - action
                      properties:
                        limitBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Unacknowledged bytes
                        action:
                          type: string
                          enum:
                            - producer_request_hold
                            - producer_exception
                            - consumer_backlog_eviction
                          description: What happens beyond the limit
                      description: How large the backlog of a subscription may be.
                    backlogAgeQuota:
                      type: object
                      required:
                        - limitSeconds
                        - action
                      properties:
                        limitSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: The age of its oldest message
                        action:
                          type: string
                          enum:
                            - producer_request_hold
                            - producer_exception
                            - consumer_backlog_eviction
                          description: What happens beyond the limit
                      description: How old the backlog of a subscription may be.
                    deduplication:
                      type: boolean
                      description: Whether a message is stored once for each producer name and sequence id.
                    autoTopicCreation:
                      type: object
                      required:
                        - enabled
                        - partitions
                      properties:
                        enabled:
                          type: boolean
                          description: Whether it is created
                        partitions:
                          type: integer
                          minimum: 0
                          maximum: 10000
                          description: How many partitions it gets, or 0 for none
                      description: Whether a topic is created on first use.
                    autoSubscriptionCreation:
                      type: boolean
                      description: Whether a subscription is created by its first consumer.
                    inactiveTopics:
                      type: object
                      required:
                        - delete
                        - afterSeconds
                        - when
                      properties:
                        delete:
                          type: boolean
                          description: Whether it is deleted
                        afterSeconds:
                          type: integer
                          minimum: 1
                          maximum: 9007199254740991
                          description: After how long without a client
                        when:
                          type: string
                          enum:
                            - no_subscriptions
                            - subscriptions_caught_up
                          description: What else must hold
                      description: Whether a topic that nobody uses is deleted.
                    subscriptionExpiration:
                      type: object
                      required:
                        - seconds
                      properties:
                        seconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: After how long without a consumer
                      description: When a subscription that nobody uses is deleted.
                    maxUnackedMessagesPerConsumer:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many unacknowledged messages a Shared or Key_Shared consumer may hold.
                    maxUnackedMessagesPerSubscription:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many unacknowledged messages a Shared or Key_Shared subscription may hold.
                    maxProducers:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many producers may be connected.
                    maxConsumers:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many consumers and readers may be connected.
                    maxConsumersPerSubscription:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many consumers a subscription may have.
                    maxSubscriptions:
                      type: integer
                      minimum: -1
                      maximum: 9007199254740991
                      description: How many durable subscriptions there may be.
                    maxMessageSize:
                      type: object
                      required:
                        - bytes
                      properties:
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 5242880
                          description: With its metadata, as it is stored
                      description: How large a message or a batch may be, unless it is chunked.
                    publishRate:
                      type: object
                      required:
                        - messagesPerSecond
                        - bytesPerSecond
                      properties:
                        messagesPerSecond:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages a second
                        bytesPerSecond:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes a second
                      description: How fast all producers together may publish.
                    dispatchRate:
                      type: object
                      required:
                        - messages
                        - bytes
                        - periodSeconds
                      properties:
                        messages:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages in a period
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How fast all subscriptions together are sent messages.
                    subscriptionDispatchRate:
                      type: object
                      required:
                        - messages
                        - bytes
                        - periodSeconds
                      properties:
                        messages:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Messages in a period
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How fast each subscription is sent messages.
                    subscribeRate:
                      type: object
                      required:
                        - subscribes
                        - periodSeconds
                      properties:
                        subscribes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Times in a period
                        periodSeconds:
                          type: integer
                          minimum: 1
                          maximum: 86400
                          description: The length of a period
                      description: How often a consumer may subscribe under one name.
                    redeliveryCountOnDisconnect:
                      type: boolean
                      description: Whether a consumer that vanishes raises the redelivery count of all that it held.
                    compactionThreshold:
                      type: object
                      required:
                        - bytes
                      properties:
                        bytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Bytes published since the last compaction
                      description: When a topic is compacted unasked.
                    lakehouse:
                      type: object
                      required:
                        - format
                      properties:
                        format:
                          type: string
                          enum:
                            - none
                            - iceberg
                            - delta
                            - hudi
                          description: The table's format
                        location:
                          type: string
                          maxLength: 1024
                          description: The URL under which each topic gets a directory
                        catalog:
                          type: string
                          maxLength: 1024
                          description: The URL of an Iceberg REST catalog
                        commitIntervalMs:
                          type: integer
                          minimum: 100
                          maximum: 86400000
                          description: How long a message waits for its commit
                        commitBytes:
                          type: integer
                          minimum: 1024
                          maximum: 1073741824
                          description: How much is committed at once, without waiting
                        bookieSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long what is in the table also stays on the bookies
                        bookieBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size it also stays on the bookies
                        retentionSeconds:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: For how long the table keeps a message
                        retentionBytes:
                          type: integer
                          minimum: -1
                          maximum: 9007199254740991
                          description: Up to what size the table keeps messages
                        snapshotSeconds:
                          type: integer
                          minimum: 0
                          maximum: 86400
                          description: For how long a replaced version of the table can be read
                        upsert:
                          type: boolean
                          description: Whether a second table holds each key's latest message
                      description: The table that messages are offloaded to.
                      x-kubernetes-validations:
                        - rule: "!has(self.catalog) || self.catalog == '' || self.format == 'iceberg'"
                          message: only an iceberg table can be in a catalog
                    schemaCompatibilityStrategy:
                      type: string
                      enum:
                        - ALWAYS_COMPATIBLE
                        - ALWAYS_INCOMPATIBLE
                        - BACKWARD
                        - FORWARD
                        - FULL
                        - BACKWARD_TRANSITIVE
                        - FORWARD_TRANSITIVE
                        - FULL_TRANSITIVE
                      description: What a new version of a schema must be compatible with.
                    schemaValidationEnforced:
                      type: boolean
                      description: Whether a topic that has a schema refuses producers without one.
                    schemaAutoUpdate:
                      type: boolean
                      description: Whether producers and consumers may register versions of a schema.
                objectStore:
                  description: Where tables are kept, and how brokers and offloaders get there. A change restarts them.
                  type: object
                  properties:
                    location:
                      description: "Where tables go whose policy names no location: an s3://, gs://, oss:// or webhdfs:// URL. By
                        default, the volume."
                      type: string
                      maxLength: 1024
                      pattern: ^(s3|gs|oss|webhdfs):\/\/[^\s/@?#]+(\/[^?#]*)?$
                    allowedLocations:
                      description: The other locations, and the catalogs, that a policy may name. One with {tenant} is that
                        tenant's, with all below it.
                      maxItems: 100
                      type: array
                      items:
                        type: string
                        maxLength: 1024
                        pattern: ^[^\s,@?#]+$
                    s3:
                      description: How s3:// locations are reached.
                      type: object
                      properties:
                        endpoint:
                          description: The URL of a server that is not Amazon's, with no user or query.
                          type: string
                          maxLength: 1024
                          pattern: ^https?:\/\/[^\s@?#]+$
                        region:
                          description: The region. With an endpoint, it is us-east-1 by default.
                          type: string
                          pattern: ^[-A-Za-z0-9_]{1,63}$
                        pathStyle:
                          description: Whether the bucket goes in the path, and not in the host. By default, only with an endpoint.
                          type: boolean
                    credentialsSecret:
                      description: A Secret whose keys become environment variables, such as AWS_ACCESS_KEY_ID.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    serviceAccountName:
                      description: The service account of brokers and offloaders, for a cloud that gives it a role.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    googleKeySecret:
                      description: A Secret whose key.json is the key of a Google service account, for gs:// locations.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    caSecret:
                      description: A Secret whose ca.crt signed the certificate of the S3 server or of a catalog.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    catalogCredentialsSecret:
                      description: A Secret whose credentials.yaml has the credentials for each Iceberg REST catalog.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    volumeClaimName:
                      description: A claim that all brokers and offloaders can write at once. It is at /var/lib/geminga/lakehouse.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    env:
                      description: More variables for brokers and offloaders, such as OSS_ENDPOINT.
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                offloaders:
                  description: Pods that write the tables in place of the brokers.
                  type: object
                  properties:
                    replicas:
                      default: 1
                      description: How many there are. With 0, brokers write the tables.
                      type: integer
                      minimum: 0
                      maximum: 1000
                    threads:
                      default: 1
                      description: How many threads of each write tables.
                      type: integer
                      minimum: 1
                      maximum: 64
                    image:
                      description: Replaces the brokers' image for them.
                      type: string
                      maxLength: 1024
                      pattern: ^\S+$
                    settings:
                      description: Settings of geminga offloader, by the names of its flags.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches('^[a-z-]+$'))
                          message: a setting is named as its flag is, without the leading dashes
                        - rule: self.all(key, !(key in
                            ["advertise","cluster","config","data-dir","journal-dir","label","zone","port","grpc-port","http-port","pulsar-port","pulsar-relay-port","lakehouse-location","catalog-credentials-file","allowed-location","peer-credentials-dir","superuser","anonymous-role","password-file","offload-threads"])
                            && !key.matches('^(metadata|tls-|token-|kubernetes-)'))
                          message: the operator sets metadata*, tls-*, token-*, kubernetes-*, advertise, cluster, config, data-dir,
                            journal-dir, label, zone, port, grpc-port, http-port, pulsar-port,
                            pulsar-relay-port, lakehouse-location, catalog-credentials-file, allowed-location,
                            peer-credentials-dir, superuser, anonymous-role, password-file, offload-threads
                    resources:
                      default:
                        requests:
                          cpu: 100m
                          memory: 256Mi
                        limits:
                          memory: 2Gi
                      description: The CPU and memory of each pod.
                      type: object
                      properties:
                        requests:
                          description: What is set aside for it.
                          type: object
                          additionalProperties:
                            x-kubernetes-int-or-string: true
                        limits:
                          description: The most that it may use.
                          type: object
                          additionalProperties:
                            x-kubernetes-int-or-string: true
                    pod:
                      description: What else each pod is given.
                      type: object
                      properties:
                        labels:
                          description: More labels.
                          type: object
                          additionalProperties:
                            type: string
                          x-kubernetes-validations:
                            - rule: '["app.kubernetes.io/name","app.kubernetes.io/component","app.kubernetes.io/managed-by","geminga.dev/cluster","geminga.dev/pool"].all(key,
                                !(key in self))'
                              message: the operator sets app.kubernetes.io/name, app.kubernetes.io/component, app.kubernetes.io/managed-by,
                                geminga.dev/cluster, geminga.dev/pool
                        annotations:
                          description: More annotations.
                          type: object
                          additionalProperties:
                            type: string
                        env:
                          description: More environment variables.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        nodeSelector:
                          description: The labels that its node must have.
                          type: object
                          additionalProperties:
                            type: string
                        tolerations:
                          description: The taints that it tolerates.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        affinity:
                          description: Replaces the preference for a node of its own.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        topologySpreadConstraints:
                          description: Replaces the spread over zones and nodes.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        priorityClassName:
                          description: Its priority class.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        securityContext:
                          description: Replaces the user, group and fsGroup of 1000. An empty one leaves them to the platform.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                metrics:
                  description: How Prometheus reaches the pods. A change restarts them.
                  type: object
                  properties:
                    enabled:
                      type: boolean
                      description: Gives brokers, bookies and offloaders the port metrics, 9464. It has no sign-in or TLS, and shows
                        the names of topics.
                  required:
                    - enabled
                externalService:
                  description: Adds the Service NAME-external, for clients and peers that cannot reach pods.
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - LoadBalancer
                        - NodePort
                        - ClusterIP
                      description: The type of the Service.
                    annotations:
                      description: Its annotations.
                      type: object
                      additionalProperties:
                        type: string
                    loadBalancerSourceRanges:
                      description: The networks that may connect.
                      type: array
                      items:
                        type: string
                  required:
                    - type
              required:
                - etcd
                - images
              x-kubernetes-validations:
                - rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)
                  message: name cannot be changed
                - rule: has(self.tls) == has(oldSelf.tls)
                  message: to turn tls on or off, delete the Cluster, which keeps its volumes, and create it again
                - rule: has(self.tls) || !has(self.auth) || !has(self.auth.clientCaSecret)
                  message: auth.clientCaSecret needs tls
              description: What is wanted.
            status:
              description: What the operator has found.
              default:
                observedGeneration: 0
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that the operator last acted on.
                conditions:
                  description: How things stand.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Stalled while the spec cannot be met, or for a Cluster, Available.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in a sentence.
                      observedGeneration:
                        type: integer
                        description: The generation that it is about.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When its status last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                readyBrokers:
                  description: The brokers that are ready, in all pools.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                readyBookies:
                  description: The bookies that are ready, in all pools.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                readyOffloaders:
                  description: The offloaders that are ready, if it has any.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                grpcAddress:
                  description: Where pods connect with gRPC.
                  type: string
                pulsarUrl:
                  description: Where pods connect with Pulsar's clients.
                  type: string
                audience:
                  description: The audience that a service account's token must have.
                  type: string
                peers:
                  description: The peers that the operator keeps, and deletes once the spec drops them.
                  type: array
                  items:
                    type: string
              required:
                - observedGeneration
          required:
            - spec
          description: "A Geminga cluster: what its BrokerPools and BookiePools share. Deleting it keeps the volumes."
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')
              message: the name must begin with a letter, and be at most 45 lower-case letters, digits and dashes
            - rule: "!has(self.spec.peers) || self.spec.peers.all(peer, peer.name != (has(self.spec.name) ? self.spec.name :
                self.metadata.name))"
              message: "a peer cannot have the name of this cluster: give each cluster its own spec.name"
