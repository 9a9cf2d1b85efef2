package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The node's clock differs from the collector's, or is stepped. */
class NodeClockTest {
  private final AgentHarness harness = new AgentHarness(1, 1);

  private boolean hasNvmlOpen() {
    return harness.host.gpus().isLibraryOpen();
  }

  @BeforeEach
  void keepNvmlOpen() {
    harness.host.gpus().setJob(true);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, -8})
  void aHoldLastsAsLongAsTheCollectorMeansItTo(int hours) {
    harness.clockAhead = Duration.ofHours(hours);
    harness.start().run(30).holdFor(Duration.ofMinutes(5));
    harness.reachable = false;
    harness.disconnect();
    harness.run(280);
    assertThat(hasNvmlOpen()).isFalse();
    harness.run(60);
    assertThat(hasNvmlOpen()).isTrue();
  }

  @Test
  void aNodeThatIsAheadKeepsItsHoldAcrossABootWithNoCollector() throws IOException {
    harness.clockAhead = Duration.ofHours(8);
    harness.start().run(30).holdFor(Duration.ofHours(4));
    harness.run(15).reachable = false;
    harness.reboot().run(30).checkBesideAgent();
    assertThat(hasNvmlOpen()).isFalse();
  }

  @Test
  void aHoldOnTheNodeOutlastsAStepAndIsReportedByTheCollectorsClock() throws IOException {
    harness.clockAhead = Duration.ofHours(-3);
    Instant end = harness.start().collectorTime().plusSeconds(600);
    var hold = new Hold("ada", "work", harness.now().plusSeconds(600));
    harness.storage.write(LocalHold.FILE, Json.write(hold));
    harness.run(30).clockAhead = Duration.ofDays(1);
    assertThat(harness.run(500).report().localHold().until()).isEqualTo(end);
    assertThat(harness.run(90).report().localHold()).isNull();
  }

  @Test
  void aClockThatIsOffIsShownAndIsNoFault() {
    assertThat(harness.start().run(40).reading(Metric.CLOCK_OFFSET)).contains(0.0);
    harness.clockAhead = Duration.ofHours(-8);
    assertThat(harness.run(20).findings()).containsExactly("info clock-off clock");
    assertThat(harness.report().findings().getFirst().evidence()).contains("8h behind");
    assertThat(harness.reading(Metric.CLOCK_OFFSET)).contains(-28_800.0);
    assertThat(harness.all(AgentMessage.Numbered.class).getLast().at())
        .as("events are dated by the collector's clock")
        .isBetween(harness.collectorTime().minusSeconds(20), harness.collectorTime());
    harness.clockAhead = Duration.ZERO;
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void anAnswerThatWasHeldUpIsNoWrongClock() {
    harness.start().run(40);
    harness.send(new CollectorMessage.Alive(harness.collectorTime().minusSeconds(300)));
    assertThat(harness.run(40).everReported()).isEmpty();
  }
}
