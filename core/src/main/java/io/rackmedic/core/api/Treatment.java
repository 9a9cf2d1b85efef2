package io.rackmedic.core.api;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One passage through a ladder: drain, repair, test, probation, and back in service or quarantine.
 *
 * @param evidence the findings that called for it
 * @param drains whether it takes the node out of service
 * @param steps the repairs, cheapest first
 * @param tests what must pass after a repair
 * @param since when the phase began
 * @param next the index of the next step in {@code steps}
 * @param attempt a step that has run and is not yet judged
 * @param testsPassed how many of the tests that step has passed
 * @param unproven whether a test or a relapse has shown a fault that readings may not
 * @param tried what has happened so far, in words
 * @param orderedBy the operator, if one ordered it
 * @param heldSinceOrder whether a hold was placed after that, which the order does not override
 * @param approved the id of the plan that an operator approved
 * @param verdict why it is in quarantine, or was before an operator's order
 * @param testState whether the node must pass its tests even if no step runs; absent if it need not
 * @param acknowledgedBy the operator who has said that it waits for a part
 * @param ran the kinds of repair that have been tried for it
 * @param drainedByHand present, and true, if that operator has taken it out, and waits for no part
 */
public record Treatment(
    String id,
    String ladder,
    List<Finding> evidence,
    boolean drains,
    List<Action> steps,
    List<TestKind> tests,
    Phase phase,
    Instant openedAt,
    Instant since,
    int next,
    @Nullable Repair attempt,
    int testsPassed,
    boolean unproven,
    List<String> tried,
    @Nullable String orderedBy,
    boolean heldSinceOrder,
    @Nullable String approved,
    @Nullable String verdict,
    @Nullable TestState testState,
    @Nullable String acknowledgedBy,
    List<ActionType> ran,
    @Nullable Boolean drainedByHand) {

  /** In place of a ladder's name, for a rollout's steps, which all run. */
  public static final String ROLLOUT = "operator-rollout";

  /** What the operator who acknowledged it has said of the node. */
  public String acknowledgement() {
    return Boolean.TRUE.equals(drainedByHand)
        ? acknowledgedBy + " has drained the node by hand"
        : acknowledgedBy + " has marked the node as waiting for a part";
  }

  /** What a treatment's tests have to show, apart from that a step has worked. */
  public enum TestState implements Word {
    NOT_DUE,
    /** The node died or booted, or the scheduler took it out, so readings alone do not clear it. */
    DUE,
    PASSED,
    /** An operator gives it back untested. */
    WAIVED
  }

  /** Where it stands. */
  public enum Phase implements Word {
    /** Nothing has been done, and the node is in service. */
    PROPOSED,
    DRAINING,
    REPAIRING,
    TESTING,
    PROBATION,
    RETURNING,
    QUARANTINED,
    /** A ladder that drains nothing has run out of steps. */
    GIVEN_UP
  }

  /** A drain that has been granted and is not yet in force counts too. */
  public boolean keepsNodeOut() {
    return drains && phase != Phase.PROPOSED;
  }

  /** What is still to come, as in {@code drain, reset-gpu 0000:3b:00.0, then if needed reboot}. */
  public String plan() {
    List<String> left = steps.stream().skip(next).map(Action::title).toList();
    boolean hasNothingLeft =
        left.isEmpty() && orderedBy == null && (testState != TestState.DUE || tests.isEmpty());
    String repairs =
        String.join(ladder.equals(ROLLOUT) ? ", " : ", then if needed ", left)
            .replace("save-capture, then if needed reboot", "save-capture and reboot");
    String testing =
        tests.isEmpty() || hasNothingLeft
            ? ""
            : tests.stream().map(TestKind::word).collect(joining(" and ", "", " test"));
    boolean testsFirst =
        testState == TestState.DUE
            && orderedBy == null
            && !testing.isEmpty()
            && !left.isEmpty()
            && !(steps.get(next) instanceof Action.PowerCycle);
    return Stream.of(
            drains && phase == Phase.PROPOSED ? "drain" : "",
            testsFirst ? testing + "; if it is still at fault, " + repairs : repairs,
            hasNothingLeft ? "quarantine" : "",
            testsFirst ? "" : testing)
        .filter(part -> !part.isEmpty())
        .collect(joining("; "));
  }
}
