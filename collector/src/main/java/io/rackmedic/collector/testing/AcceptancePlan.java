package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes nodes through the stages of an acceptance. All that it has learned is in its report, so a
 * new collector goes on from there, with the stage that was running.
 */
final class AcceptancePlan extends StagedPlan {
  static final int MAX_NODES = 256;

  /** For an agent to come back, also through a reboot. */
  private static final Duration WAIT_FOR_AGENTS = Duration.ofMinutes(10);

  private final TestPlans plans;
  private final Nodes fleet;
  private final TestRequest request;
  private final AcceptanceReport.Summary start;
  private final List<AcceptanceStage> stages;
  private final Map<String, AcceptedNode> nodes = new TreeMap<>();
  private final BiConsumer<String, TestResult> results;

  /** What could not be told in this stage. It counts unless the stage is repeated for that node. */
  private final List<TestRun.Entry> untold = new ArrayList<>();

  private final Set<String> cutOff = new HashSet<>();
  private Set<String> repeatFor = Set.of();
  private int done;
  private @Nullable Instant waitingSince;
  private @Nullable Instant endedAt;
  private @Nullable String endedEarly;
  private boolean hasNews = true;

  AcceptancePlan(TestPlans plans, AcceptanceReport from, BiConsumer<String, TestResult> results) {
    this.plans = plans;
    this.fleet = plans.fleet();
    this.request = from.request();
    this.start = from.summary();
    this.stages =
        start.stages().stream().map(word -> Word.parse(AcceptanceStage.class, word)).toList();
    this.done = start.stagesDone();
    this.results = results;
    from.nodes().forEach(node -> nodes.put(node.name(), new AcceptedNode(node)));
  }

  /** The report of one that has yet to begin. */
  static AcceptanceReport open(
      TestPlans plans, TestRequest request, Set<String> names, String author) {
    Nodes fleet = plans.fleet();
    if (names.size() > MAX_NODES) {
      throw new BadInputException(
          "An acceptance takes at most " + MAX_NODES + " nodes. Several can run at once.");
    }
    if (fleet.isStopped()) {
      throw new BadInputException(
          "All automation is stopped, which ends an acceptance. See 'rackmedic automation'.");
    }
    if (request.cables() != null
        && request.cables().stream().noneMatch(cable -> names.contains(cable.node()))) {
      throw new BadInputException("The cabling plan has none of these nodes.");
    }
    var _ = TestPlans.profileIn(request);
    List<String> stages = AcceptanceStage.allOf(request).stream().map(Word::word).toList();
    return new AcceptanceReport(
        new AcceptanceReport.Summary(
            plans.run(), request.nodes(), author, fleet.now(), stages, 0, null, null, null),
        request,
        names.stream().map(name -> AcceptedNode.describe(fleet.find(name).orElseThrow())).toList(),
        Map.of());
  }

  private List<AcceptedNode> takingPart() {
    return nodes.values().stream().filter(AcceptedNode::takesPart).toList();
  }

  private NodeState stateOf(String node) {
    return fleet.find(node).orElseGet(() -> NodeState.unseen(node, fleet.now()));
  }

  @Override
  Optional<TestPlan> beginStage() {
    while (done < stages.size() && !takingPart().isEmpty() && !mustWait()) {
      AcceptanceStage stage = stages.get(done);
      takingPart().forEach(node -> review(node, stage));
      Optional<TestRequest> test = stage.test(request);
      if (test.isPresent()) {
        return Optional.of(plans.single(test.get(), subjectsOf(stage), this::take));
      }
      judge(stage);
      stageEnded();
    }
    return Optional.empty();
  }

  private List<String> silent() {
    return takingPart().stream()
        .map(AcceptedNode::name)
        .filter(node -> !stateOf(node).isUp())
        .toList();
  }

  private boolean mustWait() {
    Instant since = requireNonNullElse(waitingSince, fleet.now());
    boolean waits = !silent().isEmpty() && since.plus(WAIT_FOR_AGENTS).isAfter(fleet.now());
    waitingSince = waits ? since : null;
    cutOff.clear();
    return waits;
  }

  @Override
  public Optional<String> waitsFor() {
    return Optional.ofNullable(waitingSince)
        .map(_ -> "waiting for the agents of " + Hostlist.compress(silent()));
  }

  /**
   * Drops a node that cannot go on. One that has failed sees its round to the end, so that the
   * report has all of its faults.
   */
  private void review(AcceptedNode node, AcceptanceStage stage) {
    NodeState now = stateOf(node.name());
    boolean newRound = stage == AcceptanceStage.BURN && stages.indexOf(stage) < done;
    if (node.isNewlyHeld(now)) {
      node.drop("it was put on hold");
    } else if (!now.isUp()) {
      node.drop(
          "its agent fell silent, and did not come back within "
              + Durations.format(WAIT_FOR_AGENTS));
    } else if (node.hasBooted(now)) {
      take(
          node.name(),
          TestResult.of(
              TestKind.HEALTH,
              AcceptanceChecks.BOOT,
              TestVerdict.FAILED,
              "the node booted during its acceptance"));
      node.drop("it booted");
    } else if (newRound && (node.hasFailed() || now.health() == Health.FAILED)) {
      AcceptanceChecks.faults(now, node.hasFailed()).forEach(node::add);
      node.drop("it had failed");
    }
  }

  private Set<String> subjectsOf(AcceptanceStage stage) {
    var subjects = new TreeSet<String>();
    for (AcceptedNode node : takingPart()) {
      // These two need partners, so they are repeated for all.
      boolean due =
          repeatFor.isEmpty()
              || repeatFor.contains(node.name())
              || stage == AcceptanceStage.FABRIC
              || stage == AcceptanceStage.NCCL;
      if (due) {
        stage
            .leavesOut(stateOf(node.name()), node.hasFailed())
            .ifPresentOrElse(node::add, () -> subjects.add(node.name()));
      }
    }
    untold.removeIf(entry -> subjects.contains(entry.node()));
    if (stage == AcceptanceStage.NCCL && subjects.size() == 1) {
      requireNonNull(nodes.get(subjects.first())).add(withoutPartner(subjects.first()));
    }
    return subjects;
  }

  /** A floor that cannot be tried has not been met. */
  private TestResult withoutPartner(String node) {
    String why = "NCCL across nodes takes a second node. Name a sound one too";
    var standard = new NcclStandard(fleet, TestPlans.profileIn(request));
    return standard.floor(node, NcclPath.ACROSS_NODES).isPresent()
        ? TestResult.untested(TestKind.NCCL, NcclPath.ACROSS_NODES.word(), why)
        : TestResult.leftOut(TestKind.NCCL, NcclPath.ACROSS_NODES.word(), why);
  }

  private void judge(AcceptanceStage stage) {
    var cabling =
        new Cabling(
            nodes.values().stream()
                .collect(
                    Collectors.toMap(
                        AcceptedNode::name, AcceptedNode::cables, (one, _) -> one, TreeMap::new)),
            requireNonNullElse(request.cables(), List.of()));
    Profile asked = TestPlans.profileIn(request);
    for (AcceptedNode node : takingPart()) {
      NodeState now = stateOf(node.name());
      List<TestResult> found =
          switch (stage) {
            case PROFILE ->
                AcceptanceChecks.profile(
                    now,
                    Stream.concat(Stream.of(asked), fleet.site().profilesOf(node.name()).stream())
                        .toList());
            case CABLING -> cabling.judge(node.name(), now.inventory().portNames());
            default -> {
              AcceptanceChecks.faults(now, node.hasFailed()).forEach(node::add);
              yield List.of(
                  TestResult.of(
                      TestKind.HEALTH,
                      AcceptanceChecks.BOOT,
                      TestVerdict.PASSED,
                      "the node stayed up"));
            }
          };
      found.forEach(result -> take(node.name(), result));
    }
  }

  private void take(String name, TestResult result) {
    AcceptedNode node = nodes.get(name);
    TestResult dated = result.endedAt(fleet.now());
    if (node != null && node.takesPart()) {
      if (result.verdict() == TestVerdict.UNKNOWN) {
        untold.add(new TestRun.Entry(name, dated));
      } else {
        node.add(dated);
        // A failure must not be lost to a restart and a luckier second run.
        hasNews |= result.verdict() != TestVerdict.PASSED;
      }
    }
    results.accept(name, result);
  }

  /** A stage that a lost connection cut short is repeated once. */
  @Override
  void stageEnded() {
    repeatFor =
        repeatFor.isEmpty()
            ? untold.stream()
                .filter(entry -> !entry.result().wasLeftOut())
                .map(TestRun.Entry::node)
                .filter(cutOff::contains)
                .collect(Collectors.toSet())
            : Set.of();
    if (repeatFor.isEmpty()) {
      keepUntold();
      done++;
      hasNews = true;
    }
  }

  /** Call it whenever the run is looked at. */
  void noteSilence() {
    cutOff.addAll(silent());
  }

  private void keepUntold() {
    untold.forEach(entry -> requireNonNull(nodes.get(entry.node())).add(entry.result()));
    untold.clear();
  }

  @Override
  public boolean needs(String node) {
    return nodes.containsKey(node) && nodes.get(node).takesPart();
  }

  @Override
  public void finish(String why) {
    finishStage(why);
    keepUntold();
    waitingSince = null;
    endedAt = fleet.now();
    endedEarly =
        done == stages.size() ? null : takingPart().isEmpty() ? "no node was left to test" : why;
    hasNews = true;
  }

  /** As in {@code stage 3 of 8, burn}. */
  String stage() {
    return "stage %d of %d, %s"
        .formatted(done + 1, stages.size(), stages.get(Math.min(done, stages.size() - 1)).word());
  }

  /** The report, if it has changed since it was last taken. */
  Optional<AcceptanceReport> takeNews() {
    Optional<AcceptanceReport> news = hasNews ? Optional.of(report()) : Optional.empty();
    hasNews = false;
    return news;
  }

  List<AcceptanceReport.Node> nodes() {
    return nodes.values().stream().map(node -> node.report(done == stages.size())).toList();
  }

  TestVerdict verdict() {
    return nodes().stream()
        .map(AcceptanceReport.Node::verdict)
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private AcceptanceReport report() {
    List<AcceptanceReport.Node> all = nodes();
    var peers = new TreeMap<String, List<Double>>();
    all.stream()
        .flatMap(node -> node.results().stream())
        .filter(result -> endedAt != null && result.speed().isPresent())
        .forEach(result ->
            peers.computeIfAbsent(
                result.peerGroup(),
                _ ->
                    FleetSpeeds.elsewhere(fleet, result, nodes.keySet())
                        .flatMap(entry -> entry.result().speed().stream())
                        .toList()));
    return new AcceptanceReport(
        new AcceptanceReport.Summary(
            start.id(),
            start.nodes(),
            start.author(),
            start.startedAt(),
            start.stages(),
            done,
            endedAt,
            endedEarly,
            endedAt == null ? null : verdict()),
        request,
        all,
        peers);
  }
}
