package io.rackmedic.core.action;

import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent did with an order. Whether it helped is for fresh readings to say.
 *
 * @param passing whether a refusal's reason will go away by itself, as a job or an installer does
 * @param unrestored what could not be put back, where no reading would show that
 * @param vetoed whether the site's hook forbade it, so that no other repair is to be tried. Such a
 *     refusal is passing too, since an older collector would otherwise go on to the next.
 */
public record ActionResult(
    Status status,
    String detail,
    List<Step> steps,
    List<TestResult> tests,
    @Nullable Boolean passing,
    @Nullable String unrestored,
    @Nullable Boolean vetoed) {
  /** Begins a refusal that will pass when someone's job ends. */
  public static final String IN_USE = "the node is in use: ";

  private static final int MAX_STEPS = 64;
  private static final int MAX_TESTS = 80;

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
    unrestored = unrestored == null ? null : Texts.clip(unrestored, 600);
    steps = steps.stream().limit(MAX_STEPS).toList();
    tests = tests.stream().limit(MAX_TESTS).toList();
  }

  public ActionResult(
      Status status,
      String detail,
      List<Step> steps,
      List<TestResult> tests,
      @Nullable Boolean passing) {
    this(status, detail, steps, tests, passing, null, null);
  }

  public ActionResult withUnrestored(@Nullable String notPutBack) {
    return new ActionResult(status, detail, steps, tests, passing, notPutBack, vetoed);
  }

  /** The same refusal, as the site's own "no". */
  public ActionResult asVeto() {
    return new ActionResult(status, detail, steps, tests, true, unrestored, true);
  }

  public static ActionResult ran(List<Step> steps) {
    return new ActionResult(Status.RAN, "", steps, List.of(), null);
  }

  public static ActionResult refused(String reason) {
    return new ActionResult(Status.REFUSED, reason, List.of(), List.of(), null);
  }

  public static ActionResult deferred(String reason) {
    return new ActionResult(Status.REFUSED, reason, List.of(), List.of(), true);
  }

  public static ActionResult interrupted(String reason) {
    return new ActionResult(Status.INTERRUPTED, reason, List.of(), List.of(), null);
  }

  /** Why there is nothing to show for it. */
  public String reason() {
    return !detail.isEmpty()
        ? detail
        : steps.isEmpty() ? "it gave no result" : Texts.clip(steps.getLast().output(), 300);
  }
}
