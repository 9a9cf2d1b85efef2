package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tests that are running, and the latest that have ended. A restart forgets them; their results
 * are in each node's history.
 */
public final class TestRunner {
  private static final int MAX_NODES = 2048;
  private static final int MAX_RUNNING = 256;
  private static final int MAX_KEPT = 32;

  private final Nodes fleet;
  private final TestRules rules;
  private final UnaryOperator<String> newId;
  private final Map<String, RunningTest> running = new LinkedHashMap<>();
  private final Deque<RunningTest> ended = new ArrayDeque<>();
  private final Map<String, RunningTest> forTreatments = new TreeMap<>();
  private final Deque<Runnable> requests = new ArrayDeque<>();
  private final PartnerBudget loans = new PartnerBudget();
  private long progress;

  /**
   * A runner with no test.
   *
   * @param newId gives the id for a test of these nodes
   */
  public TestRunner(Nodes fleet, TestRules rules, UnaryOperator<String> newId) {
    this.fleet = fleet;
    this.rules = rules;
    this.newId = newId;
  }

  /** It rises whenever {@link #advance} changes anything. */
  public long progress() {
    return progress;
  }

  public boolean isIdle() {
    return running.isEmpty() && requests.isEmpty() && forTreatments.isEmpty();
  }

  public FleetSnapshot.Loans loans() {
    return loans.snapshot();
  }

  public void restoreLoans(FleetSnapshot.Loans recorded) {
    loans.restore(recorded);
  }

  /** Ends each test that this node is part of. Its own treatment hears nothing of that. */
  public void abandon(String node) {
    forTreatments.remove(node);
    List.copyOf(running.values()).stream()
        .filter(run -> run.uses(node))
        .forEach(run -> run.end("it was abandoned"));
  }

  public TestRun start(TestRequest request, String author) {
    RunningTest run = open(request, author);
    advance();
    return run.view(0);
  }

  /** It begins at the next {@link #advance}, and the node hears of its end. */
  public void startForTreatment(TestRequest request, @Nullable String orderedBy) {
    requests.add(() -> {
      try {
        forTreatments.put(request.nodes(), open(request, orderedBy));
      } catch (BadInputException e) {
        fleet.apply(
            request.nodes(),
            new Input.TestEnded(TestVerdict.UNKNOWN, String.valueOf(e.getMessage())));
      }
    });
  }

  public void stopForTreatment(String node) {
    requests.add(() ->
        Optional.ofNullable(forTreatments.remove(node))
            .ifPresent(run -> run.end("its treatment was paused or replaced")));
  }

  /** Only the node's own results count: a partner that is found wanting has its own finding. */
  private void report(String node, RunningTest run) {
    List<TestResult> own =
        run.view(0).results().stream()
            .filter(entry -> entry.node().equals(node))
            .map(TestRun.Entry::result)
            .toList();
    TestVerdict verdict = TestVerdict.worstOf(own);
    fleet.apply(
        node,
        new Input.TestEnded(
            verdict,
            own.stream()
                .filter(result -> result.verdict() == verdict)
                .findFirst()
                .map(result -> (result.device() + " " + result.summary()).strip())
                .orElse("")));
  }

  private RunningTest open(TestRequest request, @Nullable String author) {
    Set<String> nodes = Hostlist.expand(request.nodes());
    if (nodes.isEmpty() || nodes.size() > MAX_NODES || running.size() >= MAX_RUNNING) {
      throw new BadInputException(
          "A test takes 1 to " + MAX_NODES + " nodes, and " + MAX_RUNNING + " can run at once.");
    }
    List<String> named =
        Stream.concat(nodes.stream(), Optional.ofNullable(request.partner()).stream()).toList();
    named.forEach(this::requireFree);
    if (named.stream()
            .map(node -> fleet.find(node).orElseThrow().agent().simulated())
            .distinct()
            .count()
        > 1) {
      throw new BadInputException("Simulated and real nodes cannot be tested together.");
    }
    String id = newId.apply(request.nodes());
    var run =
        new RunningTest(
            id,
            request,
            nodes,
            author,
            fleet,
            results -> plan(id, request, nodes, author == null ? loans : null, results));
    running.put(run.id, run);
    return run;
  }

  private void requireFree(String node) {
    Reservation taken =
        fleet
            .find(node)
            .orElseThrow(() ->
                new BadInputException(
                    "No node is called '" + Texts.clip(node, 100) + "'. Nothing was tested."))
            .testUse()
            .reservation();
    if (taken != null) {
      throw new BadInputException(
          node + " is taking part in a test for " + taken.author() + ". Wait for its end.");
    }
  }

  private TestPlan plan(
      String id,
      TestRequest request,
      Set<String> nodes,
      @Nullable PartnerBudget budget,
      BiConsumer<String, TestResult> results) {
    return switch (request.kind()) {
      case GPU ->
          new NodePlan(
              nodes,
              new Action.TestGpus(
                  request.devices(),
                  requireNonNullElse(request.level(), GpuLevel.QUICK),
                  requireNonNullElse(request.memoryShare(), Action.TestGpus.DEFAULT_SHARE)),
              fleet,
              results);
      case PROBE ->
          new NodePlan(
              nodes, new Action.RunProbe(requireNonNullElse(request.probe(), "")), fleet, results);
      case LINK, FABRIC -> {
        Duration soak = request.soak() == null ? Duration.ZERO : Durations.parse(request.soak());
        if (request.soak() != null
            && (soak.toSeconds() < 1 || soak.compareTo(Action.TestLink.MAX_SOAK) > 0)) {
          throw new BadInputException(
              "A soak lasts from 1s to " + Durations.format(Action.TestLink.MAX_SOAK) + ".");
        }
        if (request.partner() != null && nodes.contains(request.partner())) {
          throw new BadInputException(
              "Leave out the partner to test a node's ports against each other.");
        }
        for (String device : request.devices()) {
          if (nodes.stream()
              .allMatch(node ->
                  PortSelection.subjects(fleet.find(node).orElseThrow(), List.of(device))
                      .isEmpty())) {
            throw new BadInputException(
                "There is no port '"
                    + Texts.clip(device, 100)
                    + "' on "
                    + Texts.clip(Hostlist.compress(nodes), 100)
                    + ". See 'rackmedic status --output json'.");
          }
        }
        var plan = new LinkPlan(id, request, nodes, soak, rules, budget, fleet, results);
        plan.begin();
        yield plan;
      }
    };
  }

  public Optional<TestRun> find(String id, int skip) {
    return Stream.concat(running.values().stream(), ended.stream())
        .filter(run -> run.id.equals(id))
        .findFirst()
        .map(run -> run.view(skip));
  }

  public Optional<TestRun> cancel(String id, String author) {
    Optional.ofNullable(running.get(id)).ifPresent(run -> run.end("cancelled by " + author));
    advance();
    return find(id, 0);
  }

  /** Notes an agent's answer. Nothing follows from it until {@link #advance}. */
  public void take(String node, String orderId, ActionResult result) {
    running.values().stream()
        .filter(run -> orderId.startsWith(run.id + "."))
        .forEach(run -> run.take(node, orderId, result));
  }

  /** A run that throws would throw again each second, so it ends there. */
  private void advance(RunningTest run) {
    fleet.isolate(
        HistoryEntry.FLEET,
        () -> {
          try {
            progress += run.advance() ? 1 : 0;
          } catch (RuntimeException e) {
            run.end("the collector failed in this test");
            throw e;
          }
        });
  }

  public void advance() {
    while (!requests.isEmpty()) {
      progress++;
      requests.remove().run();
    }
    for (RunningTest run : List.copyOf(running.values())) {
      if (!run.hasEnded()) {
        advance(run);
      }
      if (run.hasEnded()) {
        progress++;
        running.remove(run.id);
        ended.addFirst(run);
      }
    }
    for (String node : List.copyOf(forTreatments.keySet())) {
      if (requireNonNull(forTreatments.get(node)).hasEnded()) {
        report(node, requireNonNull(forTreatments.remove(node)));
      }
    }
    while (ended.size() > MAX_KEPT) {
      ended.removeLast();
    }
  }
}
