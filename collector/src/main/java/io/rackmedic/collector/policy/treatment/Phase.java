package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a treatment stands. {@link Transition} lists the ways between the phases. A new phase needs
 * a record here, a word in {@link Treatment.Phase}, under which it is stored, rows in {@code
 * Transition}, and a class in {@code machine} that {@code TreatmentMachine} calls.
 */
public sealed interface Phase {
  /** Nothing has been done, and the node is in service. */
  record Proposed() implements Phase {}

  /** The node takes no new job. The first step waits for its running jobs to end. */
  record Draining() implements Phase {}

  /** A step is running, or the next one is about to be ordered. */
  record Repairing() implements Phase {}

  /** A step has run, and the readings have some time to clear. */
  record Settling(Repair attempt) implements Phase {}

  /** The readings are good, and the tests run one after the other. */
  record Testing(@Nullable Repair attempt, @Nullable TestRun run) implements Phase {
    public boolean isRunning() {
      return run != null && run.verdict() == null;
    }
  }

  /** The tests have passed. No test runs now: the node must stay well for a while. */
  record Probation(@Nullable Repair attempt) implements Phase {}

  /** The scheduler is being asked to take the node back. */
  record Returning() implements Phase {}

  /** The node stays out of service, and no step is left. */
  record Quarantined() implements Phase {}

  /** A ladder that drains nothing has no step left. */
  record GivenUp() implements Phase {}

  /** The latest test, which a restart forgets. It has no verdict while it runs. */
  record TestRun(Instant at, @Nullable TestVerdict verdict, String summary) {}

  /** The step that has run, and is not yet known to have worked. */
  default @Nullable Repair attempt() {
    return null;
  }

  /** The phase in the API and the metrics. */
  default Treatment.Phase shown() {
    return switch (this) {
      case Proposed _ -> Treatment.Phase.PROPOSED;
      case Draining _ -> Treatment.Phase.DRAINING;
      case Repairing _, Settling _ -> Treatment.Phase.REPAIRING;
      case Testing _ -> Treatment.Phase.TESTING;
      case Probation _ -> Treatment.Phase.PROBATION;
      case Returning _ -> Treatment.Phase.RETURNING;
      case Quarantined _ -> Treatment.Phase.QUARANTINED;
      case GivenUp _ -> Treatment.Phase.GIVEN_UP;
    };
  }

  /** The phase that is shown so, as it begins. */
  static Phase of(Treatment.Phase shown, @Nullable Repair attempt) {
    return switch (shown) {
      case PROPOSED -> new Proposed();
      case DRAINING -> new Draining();
      case REPAIRING -> attempt == null ? new Repairing() : new Settling(attempt);
      case TESTING -> new Testing(attempt, null);
      case PROBATION -> new Probation(attempt);
      case RETURNING -> new Returning();
      case QUARANTINED -> new Quarantined();
      case GIVEN_UP -> new GivenUp();
    };
  }
}
