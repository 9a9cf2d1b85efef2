package io.rackmedic.app.simulation;

import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.trial.Figure;
import io.rackmedic.core.trial.TestResult;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An agent reduced to its protocol, at the end of a connection that delays, repeats and loses what
 * it carries.
 */
final class ModelAgent {
  final String name;
  final Hardware hardware;
  final List<String> actions;
  boolean lies;
  boolean hasJob;
  Instant installerUntil = Instant.EPOCH;

  /** What the collector had last been told on the connection of its latest order. */
  NodeReport delivered;

  private final World world;
  private final Set<String> begun = new HashSet<>();
  private final List<AgentMessage.Numbered> spool = new ArrayList<>();
  private final Set<String> refused = new HashSet<>();
  private List<Finding> findings = List.of();
  private Connection connection;
  private CollectorMessage.Order running;
  private Instant doneAt;
  private Instant bootedAt;
  private Instant connectAt = Instant.EPOCH;
  private boolean drained;
  private Baseline baseline = Baseline.EMPTY;
  private long sequence;
  private long epoch;
  private int boots;

  ModelAgent(World world, int number, List<String> actions) {
    this.world = world;
    this.hardware = new Hardware(number);
    this.name = hardware.name;
    this.actions = actions;
    this.bootedAt = world.now().minus(Duration.ofDays(1));
  }

  private record Letter<T>(Instant due, T message) {}

  private final class Connection implements AgentChannel {
    final Deque<Letter<AgentMessage>> up = new ArrayDeque<>();
    final Deque<Letter<CollectorMessage>> down = new ArrayDeque<>();
    long sent;
    NodeReport reported;
    NodeReport heard;
    boolean welcomed;

    @Override
    public void send(CollectorMessage message) {
      if (message instanceof CollectorMessage.Order order) {
        delivered = heard;
        world.referee.ordered(ModelAgent.this, order);
      }
      post(down, message, message instanceof CollectorMessage.Order);
    }

    <T> void post(Deque<Letter<T>> queue, T message, boolean mayRepeat) {
      var letter =
          new Letter<>(
              world.now().plusSeconds(world.mishap(0.01) ? world.random.nextInt(90) : 0), message);
      queue.add(letter);
      if (mayRepeat && world.mishap(0.1)) {
        queue.add(letter);
      }
    }

    @Override
    public void close(String reason) {
      connection = equals(connection) ? null : connection;
    }

    @Override
    public String address() {
      return "192.0.2." + name.substring(1);
    }

    @Override
    public SeriesTable readings() {
      return SeriesTable.EMPTY;
    }
  }

  private long uptime() {
    return Duration.between(bootedAt, world.now()).toMillis();
  }

  private void record(Event event) {
    spool.add(new AgentMessage.Numbered(++sequence, world.now(), event));
  }

  /** What was on its way is lost. The collector may not notice until the next connection. */
  void hangUp(boolean noticed) {
    Connection old = connection;
    connection = null;
    connectAt =
        Collections.max(List.of(connectAt, world.now().plusSeconds(world.random.nextInt(15))));
    if (old != null && noticed) {
      world.fleet.closed(name, old);
    }
  }

  void crash() {
    if (running != null) {
      record(new Event.Result(running.id(), ActionResult.interrupted("the agent stopped")));
      running = null;
    }
    drained = false;
    hangUp(true);
  }

  void reboot() {
    crash();
    boots++;
    connectAt = world.now().plusSeconds(40);
    bootedAt = world.now();
    hardware.faults.values().removeIf(fault -> fault.isCuredBy(ActionType.REBOOT));
  }

  void flap() {
    record(new Event.Flapped(Hardware.SUSPECT_PORT, 1));
  }

  void step() {
    if (world.now().isBefore(connectAt) && connection == null) {
      return;
    }
    if (running != null && !world.now().isBefore(doneAt)) {
      finish(running);
    }
    if (hardware.faults.containsKey(Fault.Kind.FLAPPING)
        && !hardware.isPortDown()
        && running == null
        && world.random.nextInt(3) == 0) {
      flap();
    }
    if (connection == null && !world.now().isBefore(connectAt)) {
      connection = new Connection();
      connection.post(
          connection.up,
          new AgentMessage.Hello(1, "model", "boot" + boots, "spool", actions, true),
          false);
    }
    if (connection != null && connection.welcomed) {
      connection.post(connection.up, new AgentMessage.Heartbeat(uptime()), false);
    }
    exchange();
  }

  void exchange() {
    Connection open = connection;
    while (open != null && open.equals(connection) && isDue(open.down)) {
      hear(open.down.remove().message());
    }
    if (open != null && open.welcomed) {
      tell(open);
    }
    while (open != null && open.equals(connection) && isDue(open.up)) {
      AgentMessage message = open.up.remove().message();
      open.heard = message instanceof AgentMessage.Report report ? report.report() : open.heard;
      world.fleet.hear(name, open, message);
      world.settle();
    }
  }

  private boolean isDue(Deque<? extends Letter<?>> queue) {
    return !queue.isEmpty() && !queue.peek().due().isAfter(world.now());
  }

  private void tell(Connection open) {
    FindingChanges changes =
        FindingChanges.between(
            findings, lies ? invented() : hardware.findings(findings), List.of());
    changes.cleared().forEach(finding -> record(new Event.Cleared(finding)));
    changes.raised().forEach(finding -> record(new Event.Raised(finding)));
    findings = changes.open();
    for (AgentMessage.Numbered event : spool) {
      if (event.sequence() > open.sent) {
        open.sent = event.sequence();
        open.post(open.up, event, true);
        open.reported = null;
      }
    }
    if (!world.now().isBefore(installerUntil)) {
      refused.clear();
    }
    var report =
        new NodeReport(
            findings,
            hardware.blindSpots(),
            hardware.inventory(),
            baseline,
            List.of(),
            refused.stream().collect(Collectors.toMap(title -> title, _ -> "dkms is running")),
            running == null ? null : running.id(),
            hasJob,
            !drained ? null : hasJob ? List.of("train.py has nvidia0 open") : List.of(),
            null);
    if (!report.equals(open.reported)) {
      open.reported = report;
      open.post(open.up, new AgentMessage.Report(uptime(), report), false);
    }
  }

  private List<Finding> invented() {
    return world.random.nextInt(20) > 0
        ? findings
        : Stream.of(Fault.Kind.values())
            .map(kind -> kind.finding)
            .filter(finding -> finding != null && world.random.nextInt(3) == 0)
            .toList();
  }

  private void hear(CollectorMessage message) {
    switch (message) {
      case CollectorMessage.Welcome welcome -> {
        epoch = Math.max(epoch, welcome.epoch());
        connection.welcomed = true;
        stopTest();
        hear(welcome.guidance());
      }
      case CollectorMessage.Guidance guidance -> {
        drained = guidance.drain() != null;
        baseline = guidance.baseline().merge(baseline);
      }
      case CollectorMessage.Ack(long upTo) -> spool.removeIf(event -> event.sequence() <= upTo);
      case CollectorMessage.Cancel(String id) when running != null && running.id().equals(id) ->
          stopTest();
      case CollectorMessage.Order order when begun.add(order.id()) -> take(order);
      default -> {}
    }
  }

  private void stopTest() {
    if (running != null && running.action().type().isTest()) {
      record(new Event.Result(running.id(), ActionResult.ran(List.of())));
      running = null;
    }
  }

  private void take(CollectorMessage.Order order) {
    ActionType type = order.action().type();
    boolean installing = world.now().isBefore(installerUntil) && type != ActionType.SAVE_CAPTURE;
    if (installing && !type.isTest()) {
      refused.add(order.action().title());
    }
    if (installing
        || order.epoch() < epoch
        || !order.bootId().equals("boot" + boots)
        || uptime() > order.expiresAtUptimeMillis()
        || running != null
        || (hasJob && (type.isDisruptive() || type.isTest()))) {
      world.referee.refused(order);
      record(new Event.Result(order.id(), ActionResult.deferred("not now")));
    } else {
      running = order;
      doneAt = world.now().plusSeconds(5L + world.random.nextInt(15));
    }
  }

  private void finish(CollectorMessage.Order order) {
    running = null;
    List<TestResult> tests =
        switch (order.action()) {
          case Action.TestLink link ->
              link.ends().stream()
                  .map(end ->
                      lies ? hardware.test(end).with(Figure.WRITE_GBPS, 1) : hardware.test(end))
                  .toList();
          case Action.TestGpus _ -> List.of(hardware.testGpu());
          default -> List.of();
        };
    if (lies) {
      // For an order that is not its own.
      record(new Event.Result(world.referee.latestOrder, ActionResult.ran(List.of())));
    }
    record(
        new Event.Result(
            order.id(),
            new ActionResult(
                ActionResult.Status.RAN, "", List.of(new Step("true", 0, "")), tests, null)));
    if (order.action() instanceof Action.Reboot) {
      record(new Event.Leaving());
      reboot();
    }
    hardware.faults.values().removeIf(fault -> fault.isCuredBy(order.action().type()));
  }
}
