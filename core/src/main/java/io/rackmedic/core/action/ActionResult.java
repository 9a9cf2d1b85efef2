package io.rackmedic.core.action;

import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.List;

/** What the agent did with an order. Whether it helped is for fresh readings to say. */
public record ActionResult(Status status, String detail, List<Step> steps) {
  private static final int MOST_STEPS = 64;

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
  }

  public static ActionResult ran(List<Step> steps) {
    return new ActionResult(Status.RAN, "", steps);
  }

  public static ActionResult refused(String reason) {
    return new ActionResult(Status.REFUSED, reason, List.of());
  }

  public static ActionResult interrupted(String reason) {
    return new ActionResult(Status.INTERRUPTED, reason, List.of());
  }
}
