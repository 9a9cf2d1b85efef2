package io.rackmedic.agent.work;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.testing.TestResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What an action has done and found so far. */
public final class Transcript {
  private final List<Step> steps = new ArrayList<>();
  private final List<TestResult> results = new ArrayList<>();
  private final BooleanSupplier cancelled;
  private @Nullable String refusal;
  private boolean passing;
  private boolean vetoed;
  private volatile String doing = "running";

  public Transcript(BooleanSupplier cancelled) {
    this.cancelled = cancelled;
  }

  /** Returns the step, for the caller to judge. */
  public Step add(Step step) {
    steps.add(step);
    return step;
  }

  public void add(TestResult result) {
    results.add(result);
  }

  /** For a person who is waiting. Any thread may ask. */
  public String doing() {
    return doing;
  }

  public void doing(String what) {
    doing = what;
  }

  /** A test stops for it at any time. A repair heeds it only right after its before hook. */
  public boolean isCancelled() {
    return cancelled.getAsBoolean();
  }

  /**
   * Gives up before the repair proper, because it does not apply to this node: the collector goes
   * on to the next. No attempt is spent. What was done to prepare for it is still told.
   */
  public void refuse(String reason) {
    refusal = reason;
  }

  /** Refuses for now, as when a job is in the way or we cannot tell whether it is safe. */
  public void defer(String reason) {
    refuse(reason);
    passing = true;
  }

  /** Refuses because the site's hook does not allow it. */
  public void veto(String reason) {
    refuse(reason);
    vetoed = true;
  }

  public boolean isRefused() {
    return refusal != null;
  }

  public ActionResult result() {
    var result =
        new ActionResult(
            refusal == null ? ActionResult.Status.RAN : ActionResult.Status.REFUSED,
            requireNonNullElse(refusal, ""),
            steps,
            results,
            passing ? true : null);
    return vetoed ? result.asVeto() : result;
  }
}
