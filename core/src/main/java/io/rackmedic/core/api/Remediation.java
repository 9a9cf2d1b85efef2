package io.rackmedic.core.api;

import io.rackmedic.core.node.Part;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is being done about a node, by Rackmedic and by others.
 *
 * @param incident the oldest of {@code incidents}
 * @param away why its silence is expected
 * @param needsPerson why someone must act
 * @param testedFor who has it in a test now
 * @param declined the titles of the open faults for which an operator wants nothing done
 * @param scores by {@code flaps PORT}, {@code offences DEVICE} and {@code offences node}
 * @param incidents those that its faults or its silence are part of, oldest first
 * @param failedInService present, and true, if it has failed and takes jobs with nobody seeing to
 *     it
 * @param dead present, and true, while both its agent and the scheduler have lost it
 * @param page the cause for which a person is paged, as in {@link Escalation#cause}
 * @param swaps the parts that were replaced since it was last in service
 * @param failedRollout the id of one that it has failed, and that has not ended
 */
public record Remediation(
    @Nullable Treatment treatment,
    @Nullable Wait waitsFor,
    @Nullable SchedulerStatus scheduler,
    @Nullable Incident incident,
    @Nullable String away,
    @Nullable String needsPerson,
    @Nullable Escalation summons,
    @Nullable String testedFor,
    List<String> declined,
    Map<String, Double> scores,
    List<Incident> incidents,
    List<Fault> faults,
    @Nullable Boolean failedInService,
    @Nullable Boolean dead,
    @Nullable String page,
    @Nullable Ticket ticket,
    @Nullable List<Part.Swap> swaps,
    @Nullable String failedRollout) {
  public static final Remediation NONE =
      new Remediation(
          null, null, null, null, null, null, null, null, List.of(), Map.of(), List.of(), List.of(),
          null, null, null, null, null, null);

  /**
   * What is known of an open fault beside its finding.
   *
   * @param incident the id of the one that it is part of
   * @param advice in place of the finding's, once the repair that that advises has not helped
   */
  public record Fault(
      String kind,
      String device,
      @Nullable Integer code,
      Instant since,
      @Nullable String incident,
      boolean declined,
      @Nullable String advice) {}

  public boolean isOutOfService() {
    return isDead() || (treatment != null && treatment.keepsNodeOut());
  }

  /** Whether the next repair cannot begin until the node is idle, even if one has run before. */
  public boolean waitsForJobs() {
    return treatment != null
        && (treatment.phase() == Treatment.Phase.DRAINING
            || treatment.phase() == Treatment.Phase.REPAIRING)
        && waitsFor != null
        && waitsFor.guard().equals(Wait.JOBS);
  }

  public boolean isFailedInService() {
    return Boolean.TRUE.equals(failedInService);
  }

  public boolean isDead() {
    return Boolean.TRUE.equals(dead);
  }

  public boolean isAcknowledged() {
    return treatment != null && treatment.acknowledgedBy() != null;
  }

  public boolean isUnscheduled() {
    return scheduler != null && !scheduler.known();
  }
}
