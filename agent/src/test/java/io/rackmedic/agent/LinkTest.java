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
class LinkTest {
  private final AgentHarness bench = new AgentHarness(2, 2);

  @Test
  void aQuietNodeSendsOnlyHeartbeats() {
    bench.start().run(20).heard.clear();
    assertThat(bench.run(60).heard).hasSize(6).hasOnlyElementsOfType(AgentMessage.Heartbeat.class);
  }

  @Test
  void onlyChangedValuesAreSent() {
    bench.start();
    bench.host.gpus().set(1, NvmlValue.CELSIUS, 80);
    AgentMessage.Readings latest = bench.run(10).all(AgentMessage.Readings.class).getLast();
    assertThat(latest.series()).isNull();
    assertThat(latest.values()).containsExactly(80.0);
  }

  @Test
  void whatHappensWhileTheCollectorIsAwayArrivesInOrderAndBeforeTheReport() {
    bench.start().reachable = false;
    bench.disconnect();
    for (int flap = 0; flap < 80; flap++) {
      bench.host.ports().pullCable(0);
      bench.runUntilBelieved().host.ports().bringUp(0);
      bench.run(1);
    }
    bench.heard.clear();
    bench.reachable = true;
    bench.start().run(21);

    List<String> kinds =
        bench.events().stream()
            .filter(event -> Json.write(event).contains("port-down"))
            .map(event -> event.getClass().getSimpleName())
            .toList();
    assertThat(String.join("", kinds)).isEqualTo("RaisedCleared".repeat(80));
    assertThat(bench.heard.indexOf(bench.all(AgentMessage.Report.class).getFirst()))
        .isGreaterThan(160);
  }

  @Test
  void reconnectsBackOffToTwentySecondsWithJitter() {
    bench.reachable = false;
    List<Duration> at = bench.start().run(600).attempts;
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
    bench.start().answering = false;
    assertThat(bench.run(30).attempts).hasSize(1);
    assertThat(bench.run(5).attempts).hasSize(2);
  }
}
