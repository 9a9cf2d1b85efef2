package io.rackmedic.collector.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.rackmedic.collector.access.Validity;
import io.rackmedic.collector.alertmanager.AlertOutcome;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.process.Version;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The collector's own and fleet-wide meters. Series of single nodes are streamed instead. */
public final class Meters {
  /** Why an agent was turned away or cut off. */
  public enum Rejection implements Word {
    UNAUTHENTICATED,
    MALFORMED,
    SILENT,
    FLOODING
  }

  private static final List<HistoryEntry.Type> ENDS_OF_TREATMENTS =
      List.of(HistoryEntry.Type.RETURNED, HistoryEntry.Type.QUARANTINED);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  /** Every known label set starts at 0, so that {@code increase()} sees its first event. */
  public Meters() {
    new JvmMemoryMetrics().bindTo(registry);
    Stream.of(ActionType.values())
        .filter(action -> !action.isTest())
        .forEach(
            action -> Stream.of(Outcome.values()).forEach(outcome -> repairs(action, outcome)));
    Stream.of(TestKind.values())
        .forEach(kind -> Stream.of(TestVerdict.values()).forEach(verdict -> tests(kind, verdict)));
    Stream.of(Rejection.values()).forEach(this::rejections);
    Stream.of(AlertOutcome.values()).forEach(this::alerts);
    ENDS_OF_TREATMENTS.forEach(end -> treatments(end.word()));
    watchProcess();
    gaps();
    Gauge.builder("rackmedic.collector.version", () -> 1)
        .description("The collector's version, always 1.")
        .tag("version", Version.current())
        .register(registry);
  }

  /** Under the names that every Prometheus client gives them. */
  private void watchProcess() {
    FunctionCounter.builder(
            "process.cpu.seconds",
            ProcessHandle.current(),
            process -> process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0)
        .description("CPU time that the collector has used.")
        .register(registry);
    long startedAt =
        ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).getEpochSecond();
    Gauge.builder("process.start.time.seconds", () -> startedAt)
        .description("When the collector was started.")
        .register(registry);
  }

  public void watch(FleetView fleetView) {
    FunctionCounter.builder(
            "rackmedic.out.of.service.gpu.seconds",
            fleetView,
            shown -> shown.summary().gpuSecondsOut())
        .description(
            "Time for which treatments have kept GPUs out of service, added over the GPUs.")
        .register(registry);
    Gauge.builder(
            "rackmedic.automation.stopped",
            () -> fleetView.summary().automation().stopped() ? 1 : 0)
        .description("Whether an operator has stopped all automation.")
        .register(registry);
    Gauge.builder("rackmedic.out.of.service.limit", () -> fleetView.summary().mostOut())
        .description("How many nodes may be out of service.")
        .register(registry);
    FunctionCounter.builder(
            "rackmedic.internal.errors", fleetView, shown -> (double) shown.internalErrors())
        .description("Errors in the collector's own code while it decided about nodes.")
        .register(registry);
    Gauge.builder("rackmedic.nodes.without.agent", () -> fleetView.summary().withoutAgent().size())
        .description("The scheduler's nodes that have never had an agent.")
        .register(registry);
    Gauge.builder("rackmedic.rollouts.halted", () -> fleetView.summary().haltedRollouts())
        .description("Rollouts that have halted, and wait for an operator.")
        .register(registry);
    Gauge.builder("rackmedic.incidents", () -> fleetView.incidents().size())
        .description("Open incidents.")
        .register(registry);
    if (fleetView.summary().scheduler() != StepContext.Link.NONE) {
      Gauge.builder(
              "rackmedic.scheduler.up",
              () -> fleetView.summary().scheduler() == StepContext.Link.UP ? 1 : 0)
          .description("Whether the scheduler answers. While it is 0 there are no repairs.")
          .register(registry);
    }
    Gauge.builder("rackmedic.findings.stale", () -> fleetView.areFindingsStale() ? 1 : 0)
        .description("Whether the collector has stopped taking in new faults.")
        .register(registry);
    watchStore(fleetView::canWrite);
  }

  public void watchStore(BooleanSupplier works) {
    Gauge.builder("rackmedic.store.up", () -> works.getAsBoolean() ? 1 : 0)
        .description(
            "Whether the collector can use its database. While it is 0 there are no repairs.")
        .register(registry);
  }

  public void watchNotices(Supplier<List<SettingsView.Receiver>> receivers) {
    Gauge.builder(
            "rackmedic.notice.receivers.failing",
            () -> receivers.get().stream().filter(each -> each.problem() != null).count())
        .description("Receivers of notices that did not take the last message.")
        .register(registry);
  }

  public void watchReloads(BooleanSupplier lastFailed) {
    Gauge.builder("rackmedic.settings.reload.failed", () -> lastFailed.getAsBoolean() ? 1 : 0)
        .description(
            "Whether the last reload was refused, so that the file is not what is in force.")
        .register(registry);
  }

  public void watchDamage(BooleanSupplier found) {
    Gauge.builder("rackmedic.store.damaged", () -> found.getAsBoolean() ? 1 : 0)
        .description("Whether the check that follows a start has found damage in the database.")
        .register(registry);
  }

  public void watchCertificate(String listener, Supplier<Validity> validity) {
    Gauge.builder(
            "rackmedic.certificate.start.timestamp.seconds",
            () -> validity.get().from().getEpochSecond())
        .description("When the certificate that is in use became valid.")
        .tag("listener", listener)
        .register(registry);
    Gauge.builder(
            "rackmedic.certificate.expiry.timestamp.seconds",
            () -> validity.get().until().getEpochSecond())
        .description("When the certificate that is in use expires, or one in its chain does.")
        .tag("listener", listener)
        .register(registry);
  }

  /** Only for collectors that share a database. */
  public void showLeading(boolean leading) {
    Gauge.builder("rackmedic.leader", () -> leading ? 1 : 0)
        .description("Whether this collector leads, among those that share a database.")
        .register(registry);
  }

  public void count(HistoryEntry entry) {
    if (entry.repair() != null && entry.repair().outcome() != null) {
      repairs(entry.repair().action().type(), entry.repair().outcome()).increment();
    } else if (entry.seconds() != null) {
      treatments(entry.type()).record(entry.seconds());
    } else if (entry.test() != null) {
      TestResult test = entry.test();
      Word.find(TestKind.class, test.test())
          .ifPresent(kind -> tests(kind, test.verdict()).increment());
    } else if (entry.type().equals(HistoryEntry.Type.EVENTS_LOST.word())) {
      gaps().increment();
    }
  }

  public void count(Rejection reason) {
    rejections(reason).increment();
  }

  public void count(AlertOutcome outcome) {
    alerts(outcome).increment();
  }

  private Counter alerts(AlertOutcome outcome) {
    return Counter.builder("rackmedic.outside.alerts")
        .description("Alerts that Alertmanager has sent, repeats included.")
        .tag("outcome", outcome.word())
        .register(registry);
  }

  private DistributionSummary treatments(String outcome) {
    return DistributionSummary.builder("rackmedic.treatment.duration.seconds")
        .description(
            "From the drain to the node's return or quarantine, the wait for its jobs included.")
        .tag("outcome", outcome)
        .serviceLevelObjectives(
            60, 300, 900, 1500, 1800, 2700, 3600, 7200, 14_400, 28_800, 86_400, 259_200)
        .register(registry);
  }

  String scrape() {
    return registry.scrape();
  }

  private Counter repairs(ActionType action, Outcome outcome) {
    return Counter.builder("rackmedic.repairs")
        .description("Repairs that have ended.")
        .tags("action", action.word(), "outcome", outcome.word())
        .register(registry);
  }

  private Counter tests(TestKind kind, TestVerdict verdict) {
    return Counter.builder("rackmedic.tests")
        .description("Results of tests, one for each device.")
        .tags("test", kind.word(), "verdict", verdict.word())
        .register(registry);
  }

  private Counter rejections(Rejection reason) {
    return Counter.builder("rackmedic.agent.rejections")
        .description("Agent connections turned away, cut off or slowed down.")
        .tag("reason", reason.word())
        .register(registry);
  }

  private Counter gaps() {
    return Counter.builder("rackmedic.event.gaps")
        .description("Times that an agent's spool overflowed or was damaged.")
        .register(registry);
  }
}
