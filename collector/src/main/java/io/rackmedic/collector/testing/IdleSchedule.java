package io.rackmedic.collector.testing;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Service;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the tests of idle nodes: a few at a time, the longest untested first, and none that a job
 * would wait for.
 */
public final class IdleSchedule {
  private static final Action FABRIC_MANAGER_START =
      new Action.StartService(Service.NVIDIA_FABRICMANAGER);

  /** A test that could not run leaves no result, and must not be tried over and over. */
  private static final Duration RETRY = Duration.ofHours(6);

  private final Nodes fleet;
  private TestRules.Idle rules;
  private final Map<String, String> nodesByRun = new TreeMap<>();
  private final Map<Due, Instant> triedAt = new HashMap<>();

  /** Its side of the tests' runner. */
  public interface Runner {
    String start(TestRequest request);

    boolean isRunning(String id);

    void cancel(String id, String why);
  }

  private record Due(String node, TestKind kind, Instant lastTested) {}

  public IdleSchedule(Nodes fleet, TestRules.Idle rules) {
    this.fleet = fleet;
    this.rules = rules;
  }

  /**
   * Returns whether any test runs or is due, so that the scheduler should be asked about its queue.
   *
   * @param awaited whether a job may be waiting for the node
   * @param room how many more nodes may be out of service
   */
  public boolean review(Runner runner, Predicate<String> awaited, int room) {
    nodesByRun.keySet().removeIf(id -> !runner.isRunning(id));
    Map.copyOf(nodesByRun).entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(run ->
            whyStop(run.getValue(), awaited).ifPresent(why -> runner.cancel(run.getKey(), why)));
    Duration retry = rules.every() == null ? RETRY : Collections.min(List.of(RETRY, rules.every()));
    triedAt.values().removeIf(at -> !at.plus(retry).isAfter(fleet.now()));
    List<Due> due =
        fleet.isStopped()
            ? List.of()
            : fleet.all().stream()
                .flatMap(node -> nextFor(node).stream())
                .sorted(Comparator.comparing(Due::lastTested))
                .toList();
    for (Due test : due) {
      // An earlier one may just have borrowed it.
      if (nodesByRun.size() < Math.min(rules.atOnce(), room)
          && !awaited.test(test.node())
          && isFree(fleet.find(test.node()).orElseThrow())) {
        triedAt.put(test, fleet.now());
        nodesByRun.put(runner.start(request(test)), test.node());
      }
    }
    return !due.isEmpty() || !nodesByRun.isEmpty();
  }

  private Optional<String> whyStop(String name, Predicate<String> awaited) {
    if (fleet.isStopped()) {
      return Optional.of("all automation is stopped");
    }
    if (awaited.test(name)) {
      return Optional.of("a job may be waiting");
    }
    return fleet
        .find(name)
        .filter(node -> node.treatment() != null || node.isInOtherHands())
        .map(_ -> "the node is needed for other work");
  }

  private Optional<Due> nextFor(NodeState node) {
    if (rules.every() == null && node.repairs().attempts().isEmpty()) {
      return Optional.empty();
    }
    return TestRules.Idle.DEFAULT.kinds().stream()
        .map(kind -> new Due(node.name(), kind, lastTested(node, kind)))
        .filter(test ->
            (isOld(test) || followsFabricManager(node, test))
                && !triedAt.containsKey(test)
                && canRun(node, test.kind()))
        .min(Comparator.comparing(Due::lastTested))
        .filter(_ -> isFree(node));
  }

  private static Instant lastTested(NodeState node, TestKind kind) {
    return node.own().tests().stream()
        .filter(result -> result.is(kind))
        .flatMap(result -> Stream.ofNullable(result.at()))
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }

  private boolean isOld(Due test) {
    return rules.every() != null
        && rules.kinds().contains(test.kind())
        && !test.lastTested().plus(rules.every()).isAfter(fleet.now());
  }

  /** That repair runs beside jobs, so its test must wait until the node is idle. */
  private boolean followsFabricManager(NodeState node, Due test) {
    return test.kind() == TestKind.COPIES
        && node.repairs()
            .attemptsAt(FABRIC_MANAGER_START)
            .anyMatch(attempt ->
                attempt.outcome() == Outcome.REPAIRED
                    && attempt.endedAt().isAfter(test.lastTested()))
        && (rules.every() != null
            || fleet.site().automationFor(node.name(), ActionType.TEST_COPIES) == Automation.AUTO);
  }

  private boolean canRun(NodeState node, TestKind kind) {
    ActionType action =
        switch (kind) {
          case LINK -> ActionType.TEST_LINK;
          case BURN -> ActionType.TEST_BURN;
          case COPIES -> ActionType.TEST_COPIES;
          default -> ActionType.TEST_GPUS;
        };
    long gpus = node.inventory().gpus().stream().filter(Gpu::isNvidia).count();
    boolean equipped =
        kind == TestKind.LINK
            ? node.inventory().ports().stream().anyMatch(Port::isActive)
            : gpus >= (kind == TestKind.COPIES ? 2 : 1);
    return equipped
        && Eligibility.whyNot(node, action).isEmpty()
        && fleet.site().automationFor(node.name(), action) != Automation.OBSERVE;
  }

  private static boolean isFree(NodeState node) {
    return Eligibility.isSpare(node)
        && node.testUse().reservation() == null
        && node.findings().stream().noneMatch(finding -> finding.status() == FaultStatus.IN_GRACE);
  }

  private TestRequest request(Due test) {
    TestRequest request =
        TestRequest.of(Word.parse(TestRequest.Kind.class, test.kind().word()), test.node());
    return test.kind() == TestKind.BURN ? request.lasting(rules.burn().toSeconds() + "s") : request;
  }

  public void reconfigure(TestRules.Idle other) {
    rules = other;
  }
}
