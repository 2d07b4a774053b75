package conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.common.policies.data.OffloadPolicies;
import org.apache.pulsar.common.policies.data.PersistencePolicies;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.apache.pulsar.common.policies.data.SchemaCompatibilityStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Setting, reading and removing policies, whatever they do. */
class PolicySettings extends PolicyCase {
  static Stream<Arguments> everyPolicyAtEachOfItsLevels() {
    return Policy.ALL.stream().flatMap(policy -> Stream.of(Level.values())
        .filter(level -> policy.at(level) != null)
        .map(level -> arguments(policy, level)));
  }

  @BeforeEach
  void createTopic() throws Exception {
    admin.topics().createNonPartitionedTopic(topic);
  }

  @ParameterizedTest
  @MethodSource("everyPolicyAtEachOfItsLevels")
  <V> void isSetReadAndRemoved(Policy<V> policy, Level level) throws Exception {
    var unset = get(policy, level);
    assertThat(unset).isIn(null, false, true, SchemaCompatibilityStrategy.UNDEFINED).isNotEqualTo(policy.example());
    set(policy, level, policy.example());
    remove(policy, level);
    assertThat(get(policy, level)).isEqualTo(unset);
  }

  @Test
  void aTopicOverridesItsNamespace() throws Exception {
    set(Policy.MESSAGE_TTL, Level.NAMESPACE, 100);
    assertThat(get(Policy.MESSAGE_TTL, Level.TOPIC)).isNull();
    assertThat(admin.topicPolicies().getMessageTTL(topic, true)).isEqualTo(100);
    set(Policy.MESSAGE_TTL, Level.TOPIC, 200);
    assertThat(admin.topicPolicies().getMessageTTL(topic, true)).isEqualTo(200);
    remove(Policy.MESSAGE_TTL, Level.TOPIC);
    assertThat(admin.topicPolicies().getMessageTTL(topic, true)).isEqualTo(100);
  }

  @Test
  void aNamespaceShowsAllItsPoliciesAtOnce() throws Exception {
    set(Policy.RETENTION, Level.NAMESPACE, Policy.RETENTION.example());
    set(Policy.MESSAGE_TTL, Level.NAMESPACE, 100);
    set(Policy.DEDUPLICATION, Level.NAMESPACE, true);
    set(Policy.MAX_PRODUCERS, Level.NAMESPACE, 7);
    set(Policy.DISPATCH_RATE, Level.NAMESPACE, Policy.DISPATCH_RATE.example());

    var policies = admin.namespaces().getPolicies(namespace);
    assertThat(policies.retention_policies).isEqualTo(Policy.RETENTION.example());
    assertThat(policies.message_ttl_in_seconds).isEqualTo(100);
    assertThat(policies.deduplicationEnabled).isTrue();
    assertThat(policies.max_producers_per_topic).isEqualTo(7);
    assertThat(policies.topicDispatchRate).isEqualTo(Map.of(CLUSTER, Policy.DISPATCH_RATE.example()));
    assertThat(policies.replication_clusters).containsExactly(CLUSTER);
  }

  @Test
  void nonsenseIsRefused() {
    assertStatus(412, () -> admin.namespaces().setNamespaceMessageTTL(namespace, -5));
    assertStatus(412, () -> admin.topicPolicies().setMaxProducers(topic, -5));
    assertStatus(400, () -> admin.namespaces().setRetention(namespace, new RetentionPolicies(0, 10)));
    assertStatus(400, () -> admin.namespaces().setPersistence(namespace, new PersistencePolicies(1, 2, 3, 0)));
  }

  @Test
  void whatDoesNotExistHasNoPolicies() {
    assertStatus(404, () -> admin.namespaces().getRetention("public/" + unique()));
    assertStatus(404, () -> admin.topicPolicies().setMessageTTL(newTopicName(), 10));
  }

  @Test
  void replicationIsToThisClusterOnly() throws Exception {
    admin.namespaces().setNamespaceReplicationClusters(namespace, Set.of(CLUSTER), false);
    assertThat(admin.namespaces().getNamespaceReplicationClusters(namespace)).containsExactly(CLUSTER);
    assertThatThrownBy(() -> admin.namespaces().setNamespaceReplicationClusters(namespace, Set.of("elsewhere"), false))
        .isInstanceOf(PulsarAdminException.class);
  }

  @Test
  void aTopicMayNameThisClusterForReplication() throws Exception {
    admin.topics().setReplicationClusters(topic, List.of(CLUSTER));
    eventually(() -> assertThat(admin.topics().getReplicationClusters(topic, true)).containsExactly(CLUSTER));
  }

  @Test
  void aPartitionFollowsThePoliciesOfItsTopic() throws Exception {
    topic = newTopicName();
    admin.topics().createPartitionedTopic(topic, 2);
    var onePartition = producer().topic(topic + "-partition-1");
    onePartition.create();
    set(Policy.MAX_PRODUCERS, Level.TOPIC, 1);
    awaitRefusal(PulsarClientException.ProducerBusyException.class, onePartition::create);
  }

  @Test
  void pulsarsOffloadersAreRefusedByName() {
    onlyOnGeminga();
    var offload = OffloadPolicies.builder()
        .managedLedgerOffloadDriver("aws-s3").managedLedgerOffloadBucket("b").build();
    assertThatThrownBy(() -> admin.namespaces().setOffloadPolicies(namespace, offload))
        .hasMessageMatching("(?s).*offloaders.*lakehouse policy.*");
  }
}
