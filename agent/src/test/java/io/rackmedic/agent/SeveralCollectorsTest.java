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

/** An agent whose first collector, the bench, has the epoch 5. */
class SeveralCollectorsTest {
  private final AgentHarness bench = new AgentHarness(1, 1);
  private final Other other = new Other();

  private final class Other implements Transport, Transport.Connection {
    final List<String> heard = new ArrayList<>();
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
      bench.settle();
    }

    void welcomes(long epoch, Hold hold) {
      says(
          new CollectorMessage.Welcome(
              epoch, 10_000, new CollectorMessage.Guidance(Baseline.EMPTY, hold, null)));
    }

    List<String> types() {
      return heard.stream().map(text -> text.replaceFirst("\\{\"type\":\"(\\w+).*", "$1")).toList();
    }

    @Override
    public void send(String message) {
      heard.add(message);
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void start() {
    bench.otherCollectors = List.of(other);
    bench.start();
  }

  @Test
  void itWaitsAtAStandbyAndFollowsItWithWhatTheOldLeaderNeverAcknowledged() {
    bench.answering = false;
    bench.host.ports().pullCable(0);
    other.says(new CollectorMessage.StandingBy());
    bench.run(20);
    assertThat(other.types()).containsExactly("hello");

    other.welcomes(6, null);
    assertThat(other.types()).containsSubsequence("hello", "readings", "event", "report");
    assertThat(other.heard)
        .anyMatch(text -> text.contains("\"raised\"") && text.contains("port-down"));
    assertThat(bench.heard.getLast()).isEqualTo(new AgentMessage.Superseded(6));
    assertThat(other.attempts).isOne();
  }

  @Test
  void aDeposedLeaderIsNotHeededEvenAfterARestartOfTheAgent() {
    CollectorMessage.Order late = bench.orderFor(new Action.LoadModule(KernelModule.IB_UMAD));
    other.welcomes(6, null);
    bench.tell(late);
    assertThat(other.heard).noneMatch(text -> text.contains("\"result\""));
    bench.heard.clear();
    bench.start().run(5);
    assertThat(bench.heard)
        .isNotEmpty()
        .hasOnlyElementsOfTypes(AgentMessage.Hello.class, AgentMessage.Superseded.class);
  }

  @Test
  void anOlderEpochCannotTakeTheNodeFromTheLeader() {
    other.welcomes(4, Hold.of("ada", "long over", "1h", bench.now()));
    assertThat(other.types()).containsExactly("hello", "superseded");
    assertThat(bench.run(10).reading(Metric.GPU_TEMPERATURE, SimulatedGpus.address(0))).isPresent();
  }

  @Test
  void twoNamesOfOneCollectorDoNotPushEachOtherOut() {
    other.welcomes(5, null);
    for (int beat = 0; beat < 10; beat++) {
      bench.run(10);
      other.says(new CollectorMessage.Alive());
    }
    assertThat(bench.attempts).hasSize(1);
  }
}
