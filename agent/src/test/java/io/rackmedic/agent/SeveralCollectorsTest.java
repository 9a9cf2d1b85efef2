package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An agent whose first collector, the harness, has the epoch 5. */
class SeveralCollectorsTest {
  private final AgentHarness harness = new AgentHarness(1, 1);
  private final Other other = new Other();

  private final class Other implements Transport, Transport.Connection {
    final List<String> received = new ArrayList<>();
    Listener listener;
    int attempts;

    @Override
    public Connection connect(Listener connecting) {
      attempts++;
      listener = connecting;
      connecting.opened();
      return this;
    }

    void says(CollectorMessage message) {
      listener.received(Json.write(message));
      harness.settle();
    }

    void welcomes(long epoch, Hold hold) {
      says(
          new CollectorMessage.Welcome(
              epoch, 10_000, new CollectorMessage.Guidance(Baseline.EMPTY, hold, null)));
    }

    List<String> types() {
      return received.stream()
          .map(text -> text.replaceFirst("\\{\"type\":\"(\\w+).*", "$1"))
          .toList();
    }

    @Override
    public void send(String message) {
      received.add(message);
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void start() {
    harness.otherCollectors = List.of(other);
    harness.start();
  }

  @Test
  void itWaitsAtAStandbyAndFollowsItWithWhatTheOldLeaderNeverAcknowledged() {
    harness.answering = false;
    harness.host.ports().pullCable(0);
    other.says(new CollectorMessage.StandingBy());
    harness.run(20);
    assertThat(other.types()).containsExactly("hello");

    other.welcomes(6, null);
    assertThat(other.types()).containsSubsequence("hello", "readings", "event", "report");
    assertThat(other.received)
        .anyMatch(text -> text.contains("\"raised\"") && text.contains("port-down"));
    assertThat(harness.received.getLast()).isEqualTo(new AgentMessage.Superseded(6));
    assertThat(other.attempts).isOne();
  }

  @Test
  void aDeposedLeaderIsNotHeededEvenAfterARestartOfTheAgent() {
    CollectorMessage.Order late = harness.orderFor(new Action.LoadModule(KernelModule.IB_UMAD));
    other.welcomes(6, null);
    harness.send(late);
    assertThat(other.received).noneMatch(text -> text.contains("\"result\""));
    harness.received.clear();
    harness.start().run(5);
    assertThat(harness.received)
        .isNotEmpty()
        .hasOnlyElementsOfTypes(AgentMessage.Hello.class, AgentMessage.Superseded.class);
  }

  @Test
  void anOlderEpochCannotTakeTheNodeFromTheLeader() {
    other.welcomes(4, Hold.of("ada", "long over", "1h", harness.now()));
    assertThat(other.types()).containsExactly("hello", "superseded");
    assertThat(harness.run(10).reading(Metric.GPU_TEMPERATURE, SimulatedGpus.address(0)))
        .isPresent();
  }

  @Test
  void twoNamesOfOneCollectorDoNotPushEachOtherOut() {
    other.welcomes(5, null);
    for (int beat = 0; beat < 10; beat++) {
      harness.run(10);
      other.says(new CollectorMessage.Alive(null));
    }
    assertThat(harness.attempts).hasSize(1);
  }
}
