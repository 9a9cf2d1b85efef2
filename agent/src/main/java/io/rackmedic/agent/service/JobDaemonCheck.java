package io.rackmedic.agent.service;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;

/**
 * Finds a dead slurmd, kubelet or container runtime. The scheduler already keeps jobs away from
 * such a node, so a drain would add nothing.
 */
public final class JobDaemonCheck implements Check {
  @Override
  public String name() {
    return "job-daemons";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    snapshot
        .get(JobDaemons.class)
        .states()
        .forEach((daemon, state) -> judge(daemon, state, result));
  }

  private static void judge(JobDaemon daemon, JobDaemons.State state, CheckResult result) {
    String name = daemon.label();
    switch (state) {
      case RUNNING -> {}
      case HIDDEN ->
          result.cannotTell(
              name,
              "cannot see whether " + name + " runs: the host's processes are hidden from here");
      case STOPPED -> raise(daemon, Severity.INFO, "is enabled, and was stopped cleanly", result);
      case NEVER_STARTED ->
          raise(daemon, Severity.DEGRADED, "is enabled, and has not started in this boot", result);
      case FAILED -> raise(daemon, Severity.DEGRADED, "has failed, or keeps restarting", result);
      case GONE ->
          raise(daemon, Severity.DEGRADED, "is not running, and this node should run it", result);
    }
  }

  private static void raise(JobDaemon daemon, Severity severity, String what, CheckResult result) {
    result.raise(
        FindingKind.DAEMON_DOWN,
        severity,
        daemon.label(),
        daemon.label() + " " + what,
        ("See 'journalctl -u %s', and start it with 'systemctl start %1$s'. If the node no longer"
                + " needs it, disable it and run 'rackmedic accept NODE %1$s'.")
            .formatted(daemon.label()));
  }

  public static void export(Snapshot snapshot, Samples samples) {
    snapshot
        .get(JobDaemons.class)
        .states()
        .forEach((daemon, state) -> {
          if (state != JobDaemons.State.HIDDEN) {
            samples.putFlag(
                Metric.SERVICE_RUNNING, state == JobDaemons.State.RUNNING, daemon.label());
          }
        });
  }
}
