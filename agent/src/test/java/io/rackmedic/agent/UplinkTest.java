package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the agent tells the collector, and when. */
class UplinkTest {
  private final AgentHarness harness = new AgentHarness(2, 2);

  @Test
  void aQuietNodeSendsOnlyHeartbeats() {
    harness.start().run(20).received.clear();
    assertThat(harness.run(60).received)
        .hasSize(6)
        .hasOnlyElementsOfType(AgentMessage.Heartbeat.class);
  }

  @Test
  void onlyChangedValuesAreSent() {
    harness.start();
    harness.host.gpus().set(1, NvmlValue.CELSIUS, 80);
    AgentMessage.Readings latest = harness.run(10).all(AgentMessage.Readings.class).getLast();
    assertThat(latest.series()).isNull();
    assertThat(latest.values()).as("the temperature and its margin").containsExactly(80.0, 7.0);
  }

  @Test
  void whatHappensWhileTheCollectorIsAwayArrivesInOrderAndBeforeTheReport() {
    harness.start().reachable = false;
    harness.disconnect();
    for (int flap = 0; flap < 80; flap++) {
      harness.host.ports().pullCable(0);
      harness.runUntilDebounced().host.ports().bringUp(0);
      harness.run(1);
    }
    harness.received.clear();
    harness.reachable = true;
    harness.start().run(21);

    List<String> kinds =
        harness.events().stream()
            .filter(event -> Json.write(event).contains("port-down"))
            .map(event -> event.getClass().getSimpleName())
            .toList();
    assertThat(String.join("", kinds)).isEqualTo("RaisedCleared".repeat(80));
    assertThat(harness.received.indexOf(harness.all(AgentMessage.Report.class).getFirst()))
        .isGreaterThan(160);
  }

  @Test
  void reconnectsBackOffToTwentySecondsWithJitter() {
    harness.reachable = false;
    List<Duration> at = harness.start().run(600).attempts;
    List<Long> waits =
        IntStream.range(1, at.size())
            .mapToObj(i -> at.get(i).minus(at.get(i - 1)).toSeconds())
            .toList();
    assertThat(waits.getFirst()).isEqualTo(1);
    assertThat(waits.subList(5, waits.size())).allMatch(wait -> wait >= 10 && wait <= 20);
    assertThat(Set.copyOf(waits.subList(5, waits.size()))).hasSizeGreaterThan(5);
  }

  @Test
  void aCollectorThatStopsAnsweringIsGivenUp() {
    harness.start().answering = false;
    assertThat(harness.run(30).attempts).hasSize(1);
    assertThat(harness.run(5).attempts).hasSize(2);
  }
}
