package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.store.Database;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A collector with real settings, a scheduler, and nodes whose agents obey. */
abstract class HealingTestBase {
  static final String AUTO = "automation: auto\n";

  /** For where the length of a probation is beside the point. */
  static final String BRISK = "treatments: {settle: 10s, probation: 20s}\n";

  /** As {@link #BRISK}, and reboots need no approval. */
  static final String REBOOTS = "treatments: {settle: 10s, probation: 20s, reboots: true}\n";

  /** As {@link #BRISK}, and any share of the nodes may be out of service. */
  static final String ROOMY = "treatments: {settle: 10s, probation: 20s, mostOutShare: 100%}\n";

  private static final ForeignClaim DOWN =
      new ForeignClaim(
          ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DOWN, true, "Not responding");

  final Map<String, FakeNode> fakeNodes = new TreeMap<>();
  final InMemoryScheduler queue = new InMemoryScheduler(fakeNodes.keySet());
  FleetHarness harness;
  FakeNode n1;
  Path folder;

  @BeforeEach
  void makeHarness(@TempDir Path temporary) {
    folder = temporary;
    harness = new FleetHarness(folder);
    harness.scheduler = queue;
  }

  @AfterEach
  void stopHarness() {
    harness.close();
  }

  /** Starts the collector with these settings, and the nodes n1 and up. */
  void open(int nodes, String yaml) {
    prepare(nodes, yaml);
    startAndConnect();
  }

  void startAndConnect() {
    harness.start();
    fakeNodes.values().forEach(FakeNode::connect);
    seconds(2);
  }

  /** Takes a frozen database in place of the empty one, at a time just after it was written. */
  void useCopyOf(String sample) throws IOException {
    Path data = Files.createDirectory(folder.resolve("sample"));
    Files.copy(Path.of("src/test/resources/frozen", sample), data.resolve(Database.FILE));
    harness = new FleetHarness(data);
    harness.scheduler = queue;
    harness.stall(Duration.ofMinutes(11));
  }

  void prepare(int nodes, String yaml) {
    FleetConfig rules = config("collector.yaml", yaml).rules();
    harness.policy = rules.policy();
    harness.incidents = rules.incidents();
    IntStream.rangeClosed(1, nodes)
        .mapToObj(number -> new FakeNode(harness, number))
        .forEach(node -> fakeNodes.put(node.name, node));
    n1 = node(1);
  }

  /** Writes a settings file and reads it as the collector does. */
  CollectorConfig config(String file, String yaml) {
    return CollectorSettings.config(
        Settings.gather(CollectorSettings.ALL, write(file, yaml), Map.of(), Map.of()), false);
  }

  /** Writes fabric.txt, in which the function gives the switch of each node's adapter. */
  String cabled(int nodes, IntBinaryOperator leaf) {
    var text = new StringBuilder();
    for (int node = 1; node <= nodes; node++) {
      for (int adapter = 0; adapter < 3; adapter++) {
        int number = leaf.applyAsInt(node, adapter);
        text.append(
            "Ca\t1 \"H-%016x\"\n[1](1)\t\"S-%016x\"[%d]\t# \"leaf%d\"\n\n"
                .formatted(FakeNode.guid(node, adapter), number, node, number));
      }
    }
    write("fabric.txt", text.toString());
    return "topology: {ibnetdiscover: fabric.txt}\n";
  }

  Path write(String file, String text) {
    try {
      return Files.writeString(folder.resolve(file), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  FakeNode node(int number) {
    return fakeNodes.get("n" + number);
  }

  List<FakeNode> nodes(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(this::node).toList();
  }

  /** As after {@code kill -9}. */
  void restart() {
    harness.start();
    fakeNodes.values().stream().filter(FakeNode::isConnected).forEach(FakeNode::connect);
    seconds(2);
  }

  void seconds(long seconds) {
    for (long second = 0; second < seconds; second++) {
      if (harness.bmcs != null) {
        harness.bmcs.step();
      }
      harness.fleet.sweepScheduler();
      harness.settle();
      harness.run(1);
      harness.settle();
      fakeNodes.values().forEach(FakeNode::step);
    }
  }

  void minutes(long minutes) {
    seconds(60 * minutes);
  }

  /** Runs until the node's treatment is in that phase, or with null until it has none. */
  void until(FakeNode node, Treatment.Phase phase) {
    for (int second = 0; second < 3600 && node.phase() != phase; second++) {
      seconds(1);
    }
    assertThat(node.phase()).as("%s", node.care()).isEqualTo(phase);
  }

  void untilBack(FakeNode node) {
    until(node, null);
  }

  void command(FakeNode node, Input input) {
    harness.fleet.command(Set.of(node.name), input);
    harness.settle();
  }

  /** Job 41 runs on the node until the test removes it. */
  void giveJob(FakeNode node) {
    queue.jobs.put(node.name, List.of(new Job("41", "ada", null)));
  }

  /** The node has a job, so its drain waits. */
  void drainBehindAJob(FakeNode node, Finding fault) {
    giveJob(node);
    seconds(1);
    node.has(fault);
    until(node, Treatment.Phase.DRAINING);
    seconds(2);
  }

  /** The node crashes, and the scheduler marks it as down. */
  void die(FakeNode node) {
    if (node.isConnected()) {
      node.crash();
    }
    queue.unresponsive.add(node.name);
    queue.claims.put(node.name, DOWN);
  }

  void boot(FakeNode node) {
    queue.unresponsive.remove(node.name);
    node.connect();
  }

  void hold(FakeNode node) {
    command(node, new Input.Held(Hold.of("ada", "work", "1h", harness.now())));
  }

  List<Incident.View> incidents() {
    return harness.fleet.view().incidents();
  }
}
