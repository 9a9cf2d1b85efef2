package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.clock.Timekeeper;
import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.ClockRecord;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.testing.TestRules;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;

/** The real fleet, policy and database, with a clock and agents that the test plays. */
final class FleetHarness implements Clock, AutoCloseable {
  static final Finding NO_UVM =
      new Finding(
          "device-node-missing",
          Severity.FAILED,
          "/dev/nvidia-uvm",
          null,
          "evidence",
          "advice",
          "nvidia-uvm-nodes");
  static final Finding NO_UMAD =
      new Finding(
          "module-missing",
          Severity.DEGRADED,
          "ib_umad",
          null,
          "evidence",
          "advice",
          "rdma-modules");

  final DataSource database;
  Policy policy = new Policy(Site.DEFAULT, Limits.DEFAULT, HealingConfig.DEFAULT);
  Incidents.Rules incidents = Incidents.Rules.DEFAULT;
  TestRules tests = TestRules.DEFAULT;
  Scheduler scheduler;
  FakeBmcs bmcs;
  Fleet fleet;
  boolean diskFull;

  /** Every agent is on the collector's own machine. */
  boolean onLoopback;

  /** The disk fills, once, just as an entry of this type is to be stored. */
  HistoryEntry.Type fillsAt;

  long uptimeMillis = 3_600_000;
  Duration heartbeat = Duration.ofSeconds(10);

  private final Deque<Runnable> thread = new ArrayDeque<>();
  private final List<Node> connected = new ArrayList<>();
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private SqlJournal journal;
  private Timekeeper timekeeper;

  /** How far the collector's system clock is from the true time, which {@link #now} gives. */
  Duration clockAhead = Duration.ZERO;

  /** Of the collector's machine. */
  String bootId = "boot";

  private final Clock systemClock =
      new Clock() {
        @Override
        public Instant now() {
          return now.plus(clockAhead);
        }

        @Override
        public Duration monotonic() {
          return FleetHarness.this.monotonic();
        }
      };

  FleetHarness(Path folder) {
    database = Database.open(folder.resolve(Database.FILE));
  }

  void restartAfter(Duration absence) {
    now = now.plus(absence);
    start();
  }

  /** Starts the collector, or starts it again as after {@code kill -9}. */
  FleetHarness start() {
    close();
    thread.clear();
    connected.clear();
    journal = new SqlJournal(database, systemClock.now());
    timekeeper =
        new Timekeeper(
            journal,
            systemClock,
            Optional.of(new ClockRecord.Uptime(bootId, monotonic().toMillis())));
    var flaky =
        (Journal)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Journal.class},
                (_, method, arguments) -> {
                  if (fillsAt != null
                      && method.getName().equals("commit")
                      && ((Batch) arguments[0])
                          .history().stream()
                              .anyMatch(entry -> entry.type().equals(fillsAt.word()))) {
                    diskFull = true;
                    fillsAt = null;
                  }
                  if (diskFull && method.getName().equals("commit")) {
                    throw new StoreException("disk full", null);
                  }
                  return method.invoke(journal, arguments);
                });
    fleet =
        new Fleet(
            new FleetConfig(policy, tests, incidents),
            flaky,
            scheduler == null
                ? null
                : new Scheduling(scheduler, thread::add, Duration.ofSeconds(1)),
            bmcs == null ? null : bmcs.forNewCollector(),
            timekeeper.clock(),
            thread::add,
            heartbeat,
            _ -> {});
    return this;
  }

  /** Lets time pass, with heartbeats from the nodes that are connected. */
  void run(long seconds) {
    for (long second = 0; second < seconds; second++) {
      now = now.plusSeconds(1);
      connected.forEach(node -> node.say(new AgentMessage.Heartbeat(uptimeMillis)));
      fleet.tick();
      timekeeper.tick();
    }
  }

  Journal journal() {
    return journal;
  }

  Timekeeper timekeeper() {
    return timekeeper;
  }

  void prune(Duration keep) {
    journal.prune(timekeeper.surelyOlderThan(keep), timekeeper.clock().now());
  }

  /** Lets time pass in which nothing is heard and nothing ticks. */
  void stall(Duration length) {
    now = now.plus(length);
  }

  /** Does the work that is queued for the fleet's thread. */
  void settle() {
    while (!thread.isEmpty()) {
      thread.remove().run();
    }
  }

  Node connect(String name) {
    return connect(name, "boot", List.of("load-module", "make-device-nodes"));
  }

  Node connect(String name, String bootId, List<String> actions) {
    return connect(name, new AgentMessage.Hello(1, "test", bootId, "spool", actions, false));
  }

  Node connect(String name, AgentMessage.Hello hello) {
    var node = new Node(name);
    connected.add(node);
    return node.say(hello);
  }

  NodeView view(String name) {
    return fleet.view().find(name).orElseThrow();
  }

  List<String> guards(String name) {
    return view(name).waiting().stream().map(WaitingRepair::guard).toList();
  }

  List<Repair> repairs() {
    try (var archive = new HistoryReader(database)) {
      return archive.repairs(Set.of(), Long.MAX_VALUE, 1000).repairs().reversed();
    }
  }

  List<Outcome> outcomes() {
    return repairs().stream().map(Repair::outcome).toList();
  }

  List<String> history(String name) {
    try (var archive = new HistoryReader(database)) {
      return archive.history(name, Long.MAX_VALUE, 1000).history().reversed().stream()
          .map(HistoryEntry::type)
          .toList();
    }
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Duration monotonic() {
    return Duration.between(Instant.EPOCH, now);
  }

  @Override
  public void close() {
    if (journal != null) {
      journal.close();
    }
  }

  final class Node implements AgentChannel {
    final String name;
    final List<CollectorMessage> told = new ArrayList<>();
    long sequence;
    String closedFor;

    Node(String name) {
      this.name = name;
    }

    Node say(AgentMessage message) {
      fleet.hear(name, this, message);
      settle();
      return this;
    }

    Node report(Finding... findings) {
      return report(List.of(findings), List.of(), Map.of(), null);
    }

    Node report(
        List<Finding> findings,
        List<BlindSpot> blindSpots,
        Map<String, String> refusals,
        String busyWith) {
      return say(
          new AgentMessage.Report(
              uptimeMillis,
              new NodeReport(
                  findings,
                  blindSpots,
                  Inventory.EMPTY,
                  Baseline.EMPTY,
                  List.of(),
                  refusals,
                  busyWith,
                  null,
                  null,
                  null)));
    }

    Node event(Event event) {
      return say(new AgentMessage.Numbered(++sequence, now, event));
    }

    Node answer(ActionResult result) {
      return event(new Event.Result(orders().getLast().id(), result));
    }

    Node ran() {
      return answer(ActionResult.ran(List.of(new Step("mknod", 0, ""))));
    }

    List<CollectorMessage.Order> orders() {
      return told.stream()
          .filter(CollectorMessage.Order.class::isInstance)
          .map(CollectorMessage.Order.class::cast)
          .toList();
    }

    void goQuiet() {
      connected.remove(this);
    }

    void hangUp() {
      goQuiet();
      fleet.closed(name, this);
    }

    @Override
    public void send(CollectorMessage message) {
      if (message instanceof CollectorMessage.Order order && order.action().type().isTest()) {
        assertThat(history(name))
            .as("intent is on disk before the order leaves")
            .contains("test-started");
      } else if (message instanceof CollectorMessage.Order order) {
        assertThat(repairs())
            .as("intent is on disk before the order leaves")
            .extracting(Repair::id)
            .contains(order.id());
      }
      told.add(message);
    }

    @Override
    public void close(String reason) {
      goQuiet();
      closedFor = reason;
    }

    @Override
    public String address() {
      return onLoopback
          ? "127.0.0.1"
          : "2001:db8::" + Integer.toHexString(name.hashCode() & 0xffff);
    }

    @Override
    public SeriesTable readings() {
      return SeriesTable.EMPTY;
    }
  }
}
