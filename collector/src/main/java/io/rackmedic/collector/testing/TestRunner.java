package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tests that are running, and the latest that have ended. A restart forgets all but the
 * acceptances; their results are in each node's history.
 */
public final class TestRunner {
  private static final int MAX_NODES = 2048;
  private static final int MAX_RUNNING = 256;
  private static final int MAX_KEPT = 32;

  private final Nodes fleet;
  private TestRules rules;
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
    return start(request, new Requester(author, true));
  }

  public TestRun startOnIdleNode(TestRequest request) {
    return start(request, Requester.IDLE_SCHEDULE);
  }

  private TestRun start(TestRequest request, Requester requester) {
    RunningTest run = open(request, requester);
    advance();
    return run.view(0);
  }

  /** Goes on with an acceptance that an earlier collector began. */
  public void resume(AcceptanceReport stored) {
    AcceptanceReport.Summary summary = stored.summary();
    var plans = new TestPlans(summary.id(), fleet, rules, null);
    running.put(
        summary.id(),
        new RunningTest(
                summary.id(),
                stored.request(),
                Hostlist.expand(summary.nodes()),
                new Requester(summary.author(), true),
                summary.startedAt(),
                fleet,
                results -> new AcceptancePlan(plans, stored, results))
            .resumedAs(newId.apply(summary.nodes())));
    advance();
  }

  /** The acceptances that have changed since the last call. */
  public List<AcceptanceReport> takeUnsaved() {
    return Stream.concat(running.values().stream(), ended.stream())
        .flatMap(run -> run.acceptance().flatMap(AcceptancePlan::takeNews).stream())
        .toList();
  }

  public boolean isRunning(String id) {
    return running.containsKey(id);
  }

  /** It begins at the next {@link #advance}, and the node hears of its end. */
  public void startForTreatment(TestRequest request, @Nullable String orderedBy) {
    requests.add(() -> {
      try {
        forTreatments.put(
            request.nodes(), open(request, Requester.ofTreatment(request.nodes(), orderedBy)));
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
                .filter(result -> result.verdict() == verdict && !result.wasLeftOut())
                .findFirst()
                .map(result -> (result.device() + " " + result.summary()).strip())
                .orElse("")));
  }

  private RunningTest open(TestRequest request, Requester requester) {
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
    var plans = new TestPlans(id, fleet, rules, requester.isOperator() ? null : loans);
    var run =
        new RunningTest(
            id,
            request,
            nodes,
            requester,
            fleet.now(),
            fleet,
            results ->
                request.kind() == TestRequest.Kind.ACCEPTANCE
                    ? new AcceptancePlan(
                        plans,
                        AcceptancePlan.open(plans, request, nodes, requester.author()),
                        results)
                    : plans.of(request, nodes, results));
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
          node
              + " is taking part in a test for "
              + taken.author()
              + ". Wait for its end, or run 'rackmedic test cancel "
              + taken.run()
              + "'.");
    }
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
      if (run.acceptance().isPresent() && fleet.isStopped()) {
        run.end("all automation was stopped");
      }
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

  /** For the tests that begin from now on. */
  public void reconfigure(TestRules other) {
    rules = other;
  }
}
