package io.rackmedic.agent.host;

import io.rackmedic.core.action.Step;
import java.util.function.BooleanSupplier;

/** A program that has been started. */
public interface Running {
  /** Waits for its end, and kills it at its deadline or as soon as it is no longer wanted. */
  Step await(BooleanSupplier cancelRequested);

  default Step stop() {
    return await(() -> true);
  }

  /** One that is over already, or never began. */
  static Running ended(Step step) {
    return _ -> step;
  }
}
