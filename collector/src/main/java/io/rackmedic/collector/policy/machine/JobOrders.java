package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.JobOrder;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.FaultHeadline;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides what is done to the jobs on a node that is to be taken out of service. */
public final class JobOrders {
  private static final int FELL_OFF_THE_BUS = 79;

  private JobOrders() {}

  /** An order to end a job goes into the history, and so is on disk before it is carried out. */
  public static List<JobOrder> decide(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    NodeReport report = tx.freshReport().orElse(null);
    if (treatment == null || !treatment.drains() || report == null) {
      return List.of();
    }
    List<Job> jobs = node.scheduler().status().map(SchedulerStatus::jobs).orElse(List.of());
    List<JobOrder> orders =
        jobs.stream()
            .flatMap(job -> Stream.concat(note(tx, job).stream(), ending(tx, job, report).stream()))
            .toList();
    orders.stream()
        .filter(order -> order.kind() != JobOrder.Kind.NOTE)
        .filter(order -> node.scheduler().desired().jobs().stream().noneMatch(order::isSameAs))
        .forEach(order -> tx.remember(entryFor(tx, order)));
    return orders;
  }

  /** So that an approval, however late it comes, ends no job on the spot. */
  public static void restartDeadline(Transaction tx) {
    if (tx.healing().jobs().drainDeadline() != null && tx.node().isIn(Phase.Draining.class)) {
      tx.setTreatment(tx.treatment().withSince(tx.now()));
    }
  }

  private static HistoryEntry entryFor(Transaction tx, JobOrder order) {
    String verb = order.kind() == JobOrder.Kind.REQUEUE ? "requeued" : "requeued or cancelled";
    String summary = "job " + order.job() + " is to be " + verb + ": " + order.why();
    return tx.entry(tx.now(), HistoryEntry.Type.TREATMENT, summary).during(List.of(order.job()));
  }

  private static Optional<JobOrder> note(Transaction tx, Job job) {
    NodeState node = tx.node();
    boolean may =
        tx.healing().jobs().notes()
            && !Guards.isPaused(tx)
            && !tx.site().onlyObserves(node.name(), tx.treatment().plan().repairs());
    return failures(node)
        .filter(_ -> may)
        .min(Finding.WORST_FIRST)
        .map(fault -> new JobOrder(JobOrder.Kind.NOTE, job.id(), describe(node, fault)));
  }

  /** Only once the scheduler keeps jobs off the node, so that the job cannot start there again. */
  private static Optional<JobOrder> ending(Transaction tx, Job job, NodeReport report) {
    NodeState node = tx.node();
    if (!node.isKeptOut()
        || node.isIn(Phase.Returning.class)
        || node.scheduler().shows(SchedulerStatus::takesJobs)) {
      return Optional.empty();
    }
    return afterDeadline(tx, job)
        .or(() -> forLostGpu(tx, job, report))
        .filter(_ -> Guards.check(tx, Move.END_JOB).isEmpty());
  }

  private static Optional<JobOrder> forLostGpu(Transaction tx, Job job, NodeReport report) {
    return failures(tx.node())
        .filter(_ -> tx.healing().jobs().requeueOnLostGpu())
        .filter(JobOrders::isCertainlyDead)
        .filter(fault -> report.jobsOn(fault.device()).stream().anyMatch(job::isCalled))
        .findFirst()
        .map(fault -> new JobOrder(JobOrder.Kind.REQUEUE, job.id(), describe(tx.node(), fault)));
  }

  /** After any other fault a job may still be making progress. */
  private static boolean isCertainlyDead(Finding fault) {
    return fault.is(FindingKind.GPU_LOST)
        || (fault.is(FindingKind.GPU_XID)
            && Integer.valueOf(FELL_OFF_THE_BUS).equals(fault.code()));
  }

  /** No job is ended for a fault that has gone, or for a repair that still needs approval. */
  private static Optional<JobOrder> afterDeadline(Transaction tx, Job job) {
    Duration deadline = tx.healing().jobs().drainDeadline();
    NodeState node = tx.node();
    if (deadline == null
        || tx.treatment().isPlannedWork()
        || (!tx.treatment().isOrdered()
            && node.faultsUnderTreatment().stream().noneMatch(Finding::isActiveFault))
        || !DesiredStates.mayEvict(tx)
        || !tx.hasPassed(drainingSince(tx), deadline)) {
      return Optional.empty();
    }
    String why =
        "%s has been draining for over %s, for %s"
            .formatted(node.name(), Durations.format(deadline), tx.treatment().reason());
    return Optional.of(new JobOrder(JobOrder.Kind.END, job.id(), why));
  }

  /** The time begins again after a hold, which renews each fault's onset, and after a stop. */
  private static Instant drainingSince(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = tx.treatment();
    Optional<Instant> onset =
        node.faultsUnderTreatment().stream()
            .flatMap(fault -> node.faults().find(fault.key()).stream())
            .map(Fault::onset)
            .min(Comparator.naturalOrder());
    Instant out =
        treatment.isOrdered()
            ? treatment.openedAt()
            : requireNonNullElse(treatment.outSince(), treatment.since());
    return Stream.concat(onset.stream(), Stream.of(out, treatment.since(), tx.fleet().switchedAt()))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static Stream<Finding> failures(NodeState node) {
    return node.openFaults()
        .filter(fault ->
            fault.isActiveFault() && fault.isFailure() && !node.faults().isDeclined(fault));
  }

  private static String describe(NodeState node, Finding fault) {
    return node.name() + " has failed. " + FaultHeadline.of(fault, node.inventory().gpus());
  }
}
