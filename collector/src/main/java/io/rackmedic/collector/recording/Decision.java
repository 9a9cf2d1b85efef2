package io.rackmedic.collector.recording;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.text.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thing that the fleet decided to do about a node.
 *
 * @param action for a repair or a reboot
 * @param detail the kind of a test; for a page, its cause or {@link #INCIDENT}
 * @param jobs those that were on the node
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Decision(
    String node, Act act, @Nullable Action action, @Nullable String detail, List<String> jobs) {
  /** The page for many nodes that fail alike. */
  public static final String INCIDENT = "incident";

  private static final int MAX_JOBS = 32;

  /** What can be decided. */
  public enum Act implements Word {
    DRAIN,
    REPAIR,
    REBOOT,
    TEST,
    RETURN,
    QUARANTINE,
    PAGE;

    public static Act ofRepair(ActionType type) {
      return type == ActionType.REBOOT ? REBOOT : REPAIR;
    }
  }

  /** The jobs are no part of the decision. */
  public boolean isSameAs(Decision other) {
    return act == other.act
        && Objects.equals(action, other.action)
        && Objects.equals(detail, other.detail);
  }

  /**
   * What one step of the policy decided.
   *
   * @param before null for a node that is new
   * @param tests those that the step began
   */
  public static List<Decision> between(
      @Nullable NodeView before, NodeView after, List<TestRequest> tests) {
    Remediation was = before == null ? Remediation.NONE : before.careOrNone();
    Remediation is = after.careOrNone();
    var decisions = new ArrayList<Decision>();
    if (!isDrained(was) && isDrained(is)) {
      decisions.add(of(after, Act.DRAIN, null, null));
    }
    Repair repair = after.repair();
    Repair earlier = before == null ? null : before.repair();
    if (repair != null && (earlier == null || !earlier.id().equals(repair.id()))) {
      decisions.add(of(after, Act.ofRepair(repair.action().type()), repair.action(), null));
    }
    tests.forEach(test -> decisions.add(of(after, Act.TEST, null, test.kind().word())));
    if (!isIn(was, Treatment.Phase.QUARANTINED) && isIn(is, Treatment.Phase.QUARANTINED)) {
      decisions.add(of(after, Act.QUARANTINE, null, null));
    }
    if (isDrained(was) && !isDrained(is)) {
      decisions.add(of(after, Act.RETURN, null, null));
    }
    if (causeOf(is) != null && !Objects.equals(causeOf(was), causeOf(is))) {
      decisions.add(of(after, Act.PAGE, null, causeOf(is)));
    }
    if (is.incidents().stream().anyMatch(incident -> !hasSymptom(was, incident.symptom()))) {
      decisions.add(of(after, Act.PAGE, null, INCIDENT));
    }
    return decisions;
  }

  /** Whether nothing is being done about the node, proposed for it or asked of a person. */
  public static boolean isAtRest(NodeView node) {
    Remediation care = node.careOrNone();
    return care.treatment() == null
        && node.repair() == null
        && node.waiting().isEmpty()
        && care.summons() == null
        && care.testedFor() == null
        && care.incidents().isEmpty();
  }

  public static List<String> jobsOn(NodeView node) {
    SchedulerStatus status = node.careOrNone().scheduler();
    return status == null
        ? List.of()
        : status.jobs().stream().map(Job::id).limit(MAX_JOBS).toList();
  }

  private static Decision of(
      NodeView node, Act act, @Nullable Action action, @Nullable String detail) {
    return new Decision(node.name(), act, action, detail, jobsOn(node));
  }

  private static boolean isDrained(Remediation care) {
    return care.treatment() != null
        && care.treatment().keepsNodeOut()
        && !isIn(care, Treatment.Phase.RETURNING);
  }

  private static boolean isIn(Remediation care, Treatment.Phase phase) {
    return care.treatment() != null && care.treatment().phase() == phase;
  }

  private static @Nullable String causeOf(Remediation care) {
    return care.summons() == null ? null : care.summons().cause();
  }

  private static boolean hasSymptom(Remediation care, String symptom) {
    return care.incidents().stream().anyMatch(incident -> incident.symptom().equals(symptom));
  }
}
