package io.rackmedic.collector.scheduler;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.job.JobRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What places the jobs. Every method blocks and has a deadline. No call can be fenced, so each one
 * looks before it changes anything, and is harmless when repeated.
 */
public interface Scheduler extends AutoCloseable {
  /** Begins the reason of each drain of ours, which is how it is told from anyone else's. */
  String PREFIX = "rackmedic: ";

  /**
   * Every node that it has.
   *
   * @param closely those for which a cache will not do
   */
  Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException;

  SchedulerStatus look(String node) throws IOException;

  /** Which of the nodes just looked at should have an agent running. */
  default Set<String> needingAgents(Map<String, SchedulerStatus> all) throws IOException {
    return all.entrySet().stream()
        .filter(each -> each.getValue().power() != SchedulerStatus.Power.OFF)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /**
   * Keeps new jobs off the node, and leaves the running ones alone. A claim that does not {@link
   * ForeignClaim#allowsOurDrain allow our drain} is left as it is.
   */
  void drain(String node, String reason) throws IOException;

  /** Takes back our own drain, and no other. */
  void release(String node) throws IOException;

  /** Takes back our own drain, and lifts a {@link ForeignClaim#isLiftable liftable} claim. */
  default void releaseTested(String node) throws IOException {
    release(node);
  }

  /** Asks the node's jobs to leave, where the site has said that it may. */
  default void evict(String node) throws IOException {}

  /** Leaves a note where the job's owner will see it, unless the job has one of ours. */
  default void noteOnJob(String node, String job, String text) throws IOException {}

  /** What came of asking a job to make way. */
  enum JobEnd {
    REQUEUED,
    CANCELLED,
    /** It cannot be started again, and was left running. */
    NOT_REQUEUEABLE,
    /** It no longer runs on the node. */
    GONE
  }

  /** Sends a job back to the queue, if it still runs on the node. */
  default JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    return JobEnd.NOT_REQUEUEABLE;
  }

  /** The jobs that run now, and those that have ended so lately that it still knows them. */
  default List<JobRun> jobRuns() throws IOException {
    return List.of();
  }

  /** Says of a node whether a job in the queue could start on it. */
  default Predicate<String> awaitedNodes() throws IOException {
    return _ -> false;
  }

  default void pauseOperands(String node, boolean paused) throws IOException {}

  /** Shows our verdict in the scheduler's own view of the node. */
  default void publish(String node, Health health, String summary) throws IOException {}

  default ActionResult restartDevicePlugin(String node) throws IOException {
    return ActionResult.refused("only Kubernetes has a device plugin");
  }

  @Override
  default void close() {}
}
