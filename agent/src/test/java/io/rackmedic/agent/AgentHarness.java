package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** The real agent on a simulated host, with a clock and a collector that the test plays. */
final class AgentHarness implements Clock, Transport {
  final SimulatedHost host;
  final List<AgentMessage> received = new ArrayList<>();
  final List<Duration> attempts = new ArrayList<>();
  Storage storage = new MemoryStorage();
  AgentConfig config = AgentConfig.DEFAULT;
  Baseline remembered = Baseline.EMPTY;
  Executor workers = Runnable::run;
  List<Transport> otherCollectors = List.of();
  boolean reachable = true;
  boolean answering = true;

  /** How far the node's clock is ahead of the collector's. */
  Duration clockAhead = Duration.ZERO;

  /** The number of the last event that the collector has heard. */
  long taken;

  private final Deque<Runnable> loop = new ArrayDeque<>();
  private Duration elapsed = Duration.ZERO;
  private Agent agent;
  private Listener listener;
  private int orders;
  private Hold hold;

  AgentHarness(int gpus, int ports) {
    host = SimulatedHost.of("node", gpus, ports);
  }

  /** Starts the agent, or starts it again as after {@code kill -9}. */
  AgentHarness start() {
    loop.clear();
    agent =
        new Agent(
            config,
            new AgentEnvironment(
                host.asHost(),
                storage,
                Stream.concat(Stream.of(this), otherCollectors.stream()).toList(),
                this,
                new SplittableRandom(1),
                loop::add,
                task -> workers.execute(task)));
    return run(1);
  }

  void stop() {
    agent.close();
  }

  AgentHarness run(long seconds) {
    for (long second = 0; second < seconds; second++) {
      elapsed = elapsed.plusSeconds(1);
      agent.tick();
      settle();
    }
    return this;
  }

  /** Lets time pass with no ticks, then runs long enough for the readings to be sent. */
  AgentHarness skip(Duration time) {
    elapsed = elapsed.plus(time);
    send(new CollectorMessage.Alive(collectorTime()));
    return run(5);
  }

  /** Long enough for any change to be read and believed. */
  AgentHarness runUntilDebounced() {
    return run(25);
  }

  void settle() {
    while (!loop.isEmpty()) {
      loop.remove().run();
    }
  }

  LocalCheck.Result check() {
    return new LocalCheck(config, host.asHost(), this, Optional.empty(), Map.of()).check();
  }

  /** What {@link #check} finds, in the form of {@link #findings}. */
  List<String> checkedFindings() {
    return titles(check().findings());
  }

  /** As on the node itself, where it reads the agent's state. */
  LocalCheck.Result checkBesideAgent() throws IOException {
    return new LocalCheck(config, host.asHost(), this, storage.read(StateFile.NAME), Map.of())
        .check();
  }

  /** Starts the agent in a new boot, with the hardware as it is. */
  AgentHarness reboot() {
    host.files().put("/proc/sys/kernel/random/boot_id", "boot-" + elapsed.toSeconds());
    host.files().put(KernelLog.PATH, "");
    return start();
  }

  void hold() {
    holdFor(Duration.ofDays(30));
  }

  void holdFor(Duration duration) {
    guide(new Hold("ada", "work", collectorTime().plus(duration)), null);
  }

  void release() {
    guide(null, null);
  }

  /** The collector repeats the hold whenever the agent connects. */
  private void guide(Hold next, List<Finding.Key> accepted) {
    hold = next;
    send(new CollectorMessage.Guidance(remembered, hold, null, accepted));
  }

  void accept(Finding.Key... faults) {
    guide(hold, List.of(faults));
  }

  /** Accepts a fault, and sends a baseline that no longer asks for what the fault finds missing. */
  void acceptIntoBaseline(Finding fault) {
    remembered = report().baseline().accepting(List.of(fault));
    accept(fault.key());
  }

  /** Says that the node is drained for this reason, or with null that it is not. */
  void drain(String reason) {
    send(new CollectorMessage.Guidance(Baseline.EMPTY, null, reason));
  }

  /** The faults, as in {@code unconfirmed gpu-xid 79 0000:18:00.0}. */
  List<String> faults() {
    return report().findings().stream()
        .filter(finding -> finding.severity().isFault())
        .map(finding -> finding.status().word() + " " + finding.title())
        .toList();
  }

  /** Every finding of every report so far. */
  List<Finding> everReported() {
    return all(AgentMessage.Report.class).stream()
        .flatMap(report -> report.report().findings().stream())
        .toList();
  }

  LocalCheck.Result fix() {
    return new LocalCheck(config, host.asHost(), this, Optional.empty(), Map.of()).fix();
  }

  void send(CollectorMessage message) {
    send(Json.write(message));
  }

  void send(String json) {
    listener.received(json);
    settle();
  }

  void disconnect() {
    listener.closed("cut");
    settle();
  }

  CollectorMessage.Order orderFor(Action action) {
    return new CollectorMessage.Order(
        "order" + ++orders,
        5,
        all(AgentMessage.Hello.class).getLast().bootId(),
        Long.MAX_VALUE,
        action,
        null);
  }

  ActionResult order(Action action) {
    send(orderFor(action));
    return results().getLast();
  }

  <T> List<T> all(Class<T> type) {
    return received.stream().filter(type::isInstance).map(type::cast).toList();
  }

  List<Event> events() {
    return all(AgentMessage.Numbered.class).stream()
        .distinct()
        .map(AgentMessage.Numbered::event)
        .toList();
  }

  List<ActionResult> results() {
    return events().stream()
        .filter(Event.Result.class::isInstance)
        .map(event -> ((Event.Result) event).result())
        .toList();
  }

  NodeReport report() {
    return all(AgentMessage.Report.class).getLast().report();
  }

  /** The open findings, as in {@code failed port-down mlx5_0/1}. */
  List<String> findings() {
    return titles(report().findings());
  }

  static List<String> titles(List<Finding> findings) {
    return findings.stream()
        .map(finding -> finding.shownSeverity().word() + " " + finding.title())
        .toList();
  }

  Optional<Double> reading(Metric metric, String... labels) {
    List<Series> series = List.of();
    var values = new HashMap<Series, Double>();
    for (AgentMessage.Readings readings : all(AgentMessage.Readings.class)) {
      if (readings.series() != null) {
        series = readings.series();
        values.clear();
      }
      for (int i = 0; i < readings.ids().size(); i++) {
        values.put(series.get(readings.ids().get(i)), readings.values().get(i));
      }
    }
    return Optional.ofNullable(values.get(metric.series(labels)));
  }

  @Override
  public Instant now() {
    return collectorTime().plus(clockAhead);
  }

  Instant collectorTime() {
    return Instant.parse("2026-01-01T00:00:00Z").plus(elapsed);
  }

  @Override
  public Duration monotonic() {
    return elapsed;
  }

  @Override
  public Connection connect(Listener connecting) {
    attempts.add(elapsed);
    listener = connecting;
    if (reachable) {
      listener.opened();
    } else {
      listener.closed("refused");
    }
    return new Connection() {
      @Override
      public void send(String text) {
        receive(text);
      }

      @Override
      public void close() {}
    };
  }

  private void receive(String text) {
    AgentMessage message;
    try {
      message = Json.read(text, AgentMessage.class);
    } catch (MalformedException e) {
      throw new AssertionError(text, e);
    }
    received.add(message);
    if (message instanceof AgentMessage.Numbered event) {
      taken = Math.max(taken, event.sequence());
    }
    if (message instanceof AgentMessage.Report(_, NodeReport report)) {
      assertThat(report.findings())
          .as("an older collector knows an unconfirmed finding only by its blind spot")
          .filteredOn(finding -> finding.status() == FaultStatus.UNCONFIRMED)
          .allMatch(finding -> BlindSpot.hides(report.blindSpots(), finding));
    }
    CollectorMessage answer =
        switch (message) {
          case AgentMessage.Hello _ ->
              new CollectorMessage.Welcome(
                  5,
                  10_000,
                  new CollectorMessage.Guidance(remembered, hold, null),
                  collectorTime(),
                  taken);
          case AgentMessage.Numbered event -> new CollectorMessage.Ack(event.sequence());
          case AgentMessage.Heartbeat _ -> new CollectorMessage.Alive(collectorTime());
          default -> null;
        };
    if (answer != null && answering) {
      listener.received(Json.write(answer));
    }
  }
}
