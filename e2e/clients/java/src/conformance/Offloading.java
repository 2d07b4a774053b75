package conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.junit.jupiter.api.Test;

/** Pulsar's calls for offloading, which act on the topic's table. */
class Offloading extends Case {
  @Test
  void isTriggeredAndReported() throws Exception {
    onlyOnGeminga();
    var id = producer().create().send(0);
    assertThat(admin.topics().offloadStatus(topic).getStatus()).isEqualTo(Status.NOT_RUN);

    setLakehouse("{\"format\": \"delta\", \"bookieSeconds\": 0}");
    admin.topics().triggerOffload(topic, id);
    eventually(() -> assertThat(admin.topics().getInternalStats(topic).ledgers.get(0).offloaded).isTrue());
    assertThat(admin.topics().offloadStatus(topic).getStatus()).isEqualTo(Status.SUCCESS);
  }

  /** Pulsar's library knows no such policy. */
  private void setLakehouse(String json) throws Exception {
    var url = URI.create(ADMIN_URL + "/admin/v2/" + topic.replace("://", "/") + "/lakehouse");
    var request = HttpRequest.newBuilder(url).version(HttpClient.Version.HTTP_1_1)
        .header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json)).build();
    var response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(204);
  }
}
