package io.rackmedic.agent.run;

import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.probe.Probes;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs the survey and the scheduled probes, one at a time, and keeps their results. Runs on the
 * agent's loop.
 */
final class ScriptSchedule {
  private static final Logger LOG = Logger.getLogger(ScriptSchedule.class.getName());
  private static final Duration SURVEY_EVERY = Duration.ofHours(6);
  private static final Duration RETRY_AFTER = Duration.ofMinutes(5);

  /** How long a probe rests between runs while the node waits for it to pass. */
  private static final Duration WHILE_FAILING = Duration.ofMinutes(2);

  private final Probes probes;
  private final List<ProbeSettings.Scheduled> schedule;
  private final StateFile state;
  private final AgentEnvironment environment;
  private final BooleanSupplier mustYield;
  private final BooleanSupplier drained;
  private final Runnable changed;
  private final Map<String, Duration> triedAt = new HashMap<>();
  private Duration surveyAt;
  private boolean running;

  /**
   * A schedule that begins with a survey.
   *
   * @param mustYield whether a hold, a repair or a test has the node; any thread may ask
   * @param drained whether the node is out of service; then only probes that have yet to pass run
   */
  ScriptSchedule(
      Probes probes,
      boolean probesAllowed,
      StateFile state,
      AgentEnvironment environment,
      BooleanSupplier mustYield,
      BooleanSupplier drained,
      Runnable changed) {
    this.drained = drained;
    this.probes = probes;
    this.schedule = probesAllowed ? probes.settings().schedule() : List.of();
    this.state = state;
    this.environment = environment;
    this.mustYield = mustYield;
    this.changed = changed;
    this.surveyAt = environment.clock().monotonic();
  }

  void tick() {
    if (running || mustYield.getAsBoolean()) {
      return;
    }
    Duration now = environment.clock().monotonic();
    if (now.compareTo(surveyAt) >= 0 && !drained.getAsBoolean()) {
      surveyAt = now.plus(SURVEY_EVERY);
      inBackground(this::survey, () -> {});
      return;
    }
    schedule.stream()
        .filter(probe -> isDue(probe, now))
        .min(Comparator.comparing(probe -> triedAt.getOrDefault(probe.name(), Duration.ZERO)))
        .ifPresent(probe ->
            inBackground(
                () -> probe(probe),
                () -> triedAt.put(probe.name(), environment.clock().monotonic())));
  }

  /** For when someone has worked on the node. */
  void surveySoon() {
    surveyAt = environment.clock().monotonic();
  }

  /**
   * Keeps the results of probes that an operator ordered. One that could not tell replaces nothing.
   */
  void take(List<TestResult> results) {
    results.stream()
        .filter(result -> result.is(TestKind.PROBE) && result.verdict() != TestVerdict.UNKNOWN)
        .forEach(result -> change(known -> known.with(result.endedAt(environment.clock().now()))));
  }

  void forgetFailures(Predicate<Finding.Key> faults) {
    change(known ->
        known.keeping(probe ->
            probe.verdict() == TestVerdict.PASSED
                || !faults.test(
                    new Finding.Key(FindingKind.PROBE_FAILED.word(), probe.device(), null))));
  }

  private boolean isDue(ProbeSettings.Scheduled probe, Duration now) {
    TestResult last = state.get().scriptsOrEmpty().probes().get(probe.name());
    boolean awaited =
        drained.getAsBoolean()
            ? !hasPassed(probe)
            : last != null && last.verdict() == TestVerdict.FAILED;
    Duration rest = Collections.min(List.of(awaited ? WHILE_FAILING : RETRY_AFTER, probe.every()));
    Duration tried = triedAt.get(probe.name());
    if (tried != null && now.minus(tried).compareTo(rest) < 0) {
      return false;
    }
    return awaited
        || (!drained.getAsBoolean()
            && (last == null
                || last.at() == null
                || Duration.between(last.at(), environment.clock().now())
                        .abs()
                        .compareTo(probe.every())
                    >= 0));
  }

  private boolean hasPassed(ProbeSettings.Scheduled probe) {
    TestResult last = state.get().scriptsOrEmpty().probes().get(probe.name());
    return last != null && last.verdict() == TestVerdict.PASSED;
  }

  private UnaryOperator<ScriptResults> survey() {
    List<String> present = probes.names();
    Predicate<String> scheduled =
        name -> schedule.stream().anyMatch(probe -> probe.name().equals(name));
    Map<String, String> found = probes.survey().orElse(Map.of());
    return known ->
        known
            .withSurvey(found)
            .keeping(probe ->
                scheduled.test(probe.device())
                    || (present.contains(probe.device())
                        && probe.verdict() != TestVerdict.UNKNOWN));
  }

  private UnaryOperator<ScriptResults> probe(ProbeSettings.Scheduled probe) {
    Optional<TestResult> result;
    try {
      result =
          probes.runIfFree(
              probe.name(),
              () -> mustYield.getAsBoolean() || (drained.getAsBoolean() && hasPassed(probe)));
    } catch (IOException e) {
      result =
          Optional.of(
              TestResult.of(
                  TestKind.PROBE,
                  probe.name(),
                  TestVerdict.UNKNOWN,
                  "cannot tell whether the node is idle: " + Texts.reason(e)));
    }
    Optional<TestResult> dated = result.map(each -> each.endedAt(environment.clock().now()));
    return known -> dated.map(known::with).orElse(known);
  }

  private void inBackground(Supplier<UnaryOperator<ScriptResults>> work, Runnable whenDone) {
    running = true;
    var _ =
        CompletableFuture.supplyAsync(work, environment.workers())
            .whenCompleteAsync(
                (update, error) -> {
                  running = false;
                  whenDone.run();
                  if (update != null) {
                    change(update);
                  } else {
                    LOG.log(Level.SEVERE, "Internal error in a probe; the agent carries on", error);
                  }
                },
                environment.loop());
  }

  private void change(UnaryOperator<ScriptResults> update) {
    ScriptResults next = update.apply(state.get().scriptsOrEmpty());
    if (!next.equals(state.get().scriptsOrEmpty())) {
      state.remember(state.get().withScripts(next));
      changed.run();
    }
  }
}
