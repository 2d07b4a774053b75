package driver;

import java.util.List;

record Setup(
    List<String> addresses,
    int replicas,
    boolean syncs,
    List<String> topics,
    int messageBytes,
    boolean batching,
    String mode,
    int subscriptionCount,
    int consumerCount,
    int keyCount) {}
