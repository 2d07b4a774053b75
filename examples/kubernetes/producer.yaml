apiVersion: v1
kind: Pod
metadata:
  name: order-producer
spec:
  terminationGracePeriodSeconds: 2
  securityContext:
    runAsNonRoot: true
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: producer
      # It has the geminga command, which is a gRPC client too.
      image: localhost/geminga-broker:0.1.0
      env:
        - { name: GEMINGA_URL, value: 'geminga:6660' }
        - { name: TOPIC, value: shop/orders/order-events }
      command:
        - sh
        - -c
        - |
          # A client that came first would create the topic, without partitions.
          until geminga admin topics get-partitioned-topic-metadata $TOPIC; do sleep 1; done
          for order in $(seq 1000000); do
            echo "{\"key\": \"customer-$((order % 10))\", \"value\": {\"orderId\": $order}}"
            sleep 1
          done | geminga produce $TOPIC --format jsonl
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
