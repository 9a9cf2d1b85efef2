package io.rackmedic.core.action;

import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.trial.TestResult;
import java.util.List;

/** What the agent did with an order. Whether it helped is for fresh readings to say. */
public record ActionResult(Status status, String detail, List<Step> steps, List<TestResult> tests) {
  /** Begins a refusal that will pass when someone's job ends. */
  public static final String IN_USE = "the node is in use: ";

  private static final int MOST_STEPS = 64;
  private static final int MOST_TESTS = 80;

  /** How far the action got. */
  public enum Status implements Word {
    RAN,
    /** Nothing was done, so no attempt is spent. */
    REFUSED,
    /** The agent died before it could record the end. */
    INTERRUPTED
  }

  public ActionResult {
    detail = Texts.clip(detail, 600);
    steps = steps.stream().limit(MOST_STEPS).toList();
    tests = tests.stream().limit(MOST_TESTS).toList();
  }

  public static ActionResult ran(List<Step> steps) {
    return new ActionResult(Status.RAN, "", steps, List.of());
  }

  public static ActionResult refused(String reason) {
    return new ActionResult(Status.REFUSED, reason, List.of(), List.of());
  }

  public static ActionResult interrupted(String reason) {
    return new ActionResult(Status.INTERRUPTED, reason, List.of(), List.of());
  }

  /** Why there is nothing to show for it. */
  public String reason() {
    return !detail.isEmpty()
        ? detail
        : steps.isEmpty() ? "it gave no result" : Texts.clip(steps.getLast().output(), 300);
  }
}
