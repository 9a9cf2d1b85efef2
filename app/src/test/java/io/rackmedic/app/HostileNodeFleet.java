package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.metrics.Scrape;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.runtime.settings.Settings;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The real fleet and policy with no store, an honest node, and one that says whatever it is given.
 */
final class HostileNodeFleet implements Clock {
  private static final FleetConfig RULES =
      CollectorSettings.config(
              Settings.gather(
                  CollectorSettings.ALL, null, Map.of(), Map.of("--automation", "auto")),
              false)
          .rules();
  private static final Meters METERS = new Meters();
  private static final Inventory HONEST =
      new Inventory(
          List.of(
              new Gpu(
                  "0000:18:00.0",
                  "nvidia",
                  "H100",
                  "sm_90",
                  "GPU-1",
                  null,
                  null,
                  0,
                  80L << 30,
                  "nvidia")),
          List.of(
              new Port(
                  "mlx5_0",
                  1,
                  "ACTIVE",
                  "LinkUp",
                  BigDecimal.valueOf(400),
                  "InfiniBand",
                  7,
                  1,
                  null,
                  "28.39",
                  "0:0:0:1",
                  null)),
          Map.of("nvidia-driver", "580.1", "cuda", "12.4", "kernel", "6.1.0"),
          new Traits(
              Set.of("0000:18:00.0"),
              true,
              Map.of(),
              Set.of("nvidia"),
              Map.of(Traits.CPUS, "8", "python.torch", "2.4")));

  private final Deque<Runnable> thread = new ArrayDeque<>();
  private final Fleet fleet;
  private Instant now = Instant.parse("2026-12-25T12:00:00Z");

  HostileNodeFleet() {
    var nowhere =
        (Journal)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Journal.class},
                (_, method, _) ->
                    switch (method.getName()) {
                      case "epoch" -> 1L;
                      case "clock" -> Optional.empty();
                      case "automation" -> AutomationSwitch.RUNNING;
                      default -> method.getReturnType().equals(List.class) ? List.of() : null;
                    });
    fleet = new Fleet(RULES, nowhere, null, this, thread::add, Duration.ofSeconds(10), _ -> {});
  }

  static NodeFacts facts() {
    return NodeFacts.of(HONEST);
  }

  /** Fails if the collector throws, writes what it cannot read, or treats the honest node. */
  void hear(List<String> lies) {
    var honest = new Channel("honest");
    var liar = new Channel("liar");
    honest.say(
        new AgentMessage.Report(
            3_600_000,
            new NodeReport(
                List.of(),
                List.of(),
                HONEST,
                Baseline.EMPTY,
                List.of(),
                Map.of(),
                null,
                false,
                null,
                null)));
    for (String lie : lies) {
      try {
        liar.take(lie.replace("ORDER", liar.lastOrder));
      } catch (MalformedException e) {
        continue;
      }
      now = now.plusSeconds(20);
      honest.say(new AgentMessage.Heartbeat(3_600_000));
      fleet.tick();
    }
    Scrape.ofFleet(fleet.view(), METERS, true).forEachRemaining(_ -> {});
    assertThat(fleet.view().find("honest").orElseThrow().careOrNone().treatment()).isNull();
    assertThatCode(
            () -> Json.read(Json.write(fleet.view().find("liar").orElseThrow()), NodeView.class))
        .doesNotThrowAnyException();
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Duration monotonic() {
    return Duration.between(Instant.EPOCH, now);
  }

  private final class Channel implements AgentChannel {
    private final String node;
    private SeriesTable readings = SeriesTable.EMPTY;
    private String lastOrder = "";

    Channel(String node) {
      this.node = node;
      say(
          new AgentMessage.Hello(
              1,
              "1",
              "boot",
              "spool",
              Stream.of(ActionType.values()).map(ActionType::word).toList(),
              false));
    }

    void take(String text) throws MalformedException {
      switch (Json.read(text, AgentMessage.class)) {
        case AgentMessage.Readings changed -> readings = readings.updated(node, changed);
        case AgentMessage.Hello hello -> {
          fleet.closed(node, this);
          say(hello);
        }
        case AgentMessage other -> say(other);
      }
    }

    void say(AgentMessage message) {
      fleet.hear(node, this, message);
      while (!thread.isEmpty()) {
        thread.remove().run();
      }
    }

    @Override
    public void send(CollectorMessage message) {
      lastOrder = message instanceof CollectorMessage.Order order ? order.id() : lastOrder;
    }

    @Override
    public void close(String reason) {}

    @Override
    public String address() {
      return "192.0.2." + node.length();
    }

    @Override
    public SeriesTable readings() {
      return readings;
    }
  }
}
