package io.rackmedic.agent.work;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.trial.TestResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** What an action has done and found so far. */
public final class Transcript {
  private final List<Step> steps = new ArrayList<>();
  private final List<TestResult> results = new ArrayList<>();
  private final BooleanSupplier cancelled;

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

  /** Only tests heed it. */
  public boolean isCancelled() {
    return cancelled.getAsBoolean();
  }

  public ActionResult result() {
    return new ActionResult(ActionResult.Status.RAN, "", steps, results);
  }
}
