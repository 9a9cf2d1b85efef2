package io.rackmedic.collector.scheduler;

import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.job.JobRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Checks before each change that this collector still leads, since no scheduler would refuse one
 * that does not.
 */
public record LeaseCheckingScheduler(Scheduler scheduler, Lease lease) implements Scheduler {
  private Scheduler ifLeading() throws IOException {
    try {
      lease.renew();
      return scheduler;
    } catch (StoreException e) {
      throw new IOException(
          "this collector cannot tell that it still leads: " + e.getMessage(), null);
    }
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException {
    return scheduler.lookAtAll(closely);
  }

  @Override
  public SchedulerStatus look(String node) throws IOException {
    return scheduler.look(node);
  }

  @Override
  public Set<String> needingAgents(Map<String, SchedulerStatus> all) throws IOException {
    return scheduler.needingAgents(all);
  }

  @Override
  public void drain(String node, String reason) throws IOException {
    ifLeading().drain(node, reason);
  }

  @Override
  public void release(String node) throws IOException {
    ifLeading().release(node);
  }

  @Override
  public void releaseTested(String node) throws IOException {
    ifLeading().releaseTested(node);
  }

  @Override
  public void evict(String node) throws IOException {
    ifLeading().evict(node);
  }

  @Override
  public void noteOnJob(String node, String job, String text) throws IOException {
    ifLeading().noteOnJob(node, job, text);
  }

  @Override
  public JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    return ifLeading().requeue(node, job, orCancel);
  }

  @Override
  public Predicate<String> awaitedNodes() throws IOException {
    return scheduler.awaitedNodes();
  }

  @Override
  public List<JobRun> jobRuns() throws IOException {
    return scheduler.jobRuns();
  }

  @Override
  public void pauseOperands(String node, boolean paused) throws IOException {
    ifLeading().pauseOperands(node, paused);
  }

  /** It is only for show, and a fleet's worth of renewals would hold up the next drain. */
  @Override
  public void publish(String node, Health health, String summary) throws IOException {
    (lease.isHeld() ? scheduler : ifLeading()).publish(node, health, summary);
  }

  @Override
  public ActionResult restartDevicePlugin(String node) throws IOException {
    return ifLeading().restartDevicePlugin(node);
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
