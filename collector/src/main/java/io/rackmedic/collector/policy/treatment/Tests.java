package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.api.Treatment.TestState;
import io.rackmedic.core.testing.TestKind;
import java.util.List;

/** The tests that a treatment runs after a step, and how many of them have passed so far. */
public record Tests(List<TestKind> kinds, int passed, TestState state)
    implements TreatmentState.Part {
  static final Tests NONE = new Tests(List.of(), 0, TestState.NOT_DUE);

  /** Whether they must pass even if no step runs. */
  public boolean areDue() {
    return state == TestState.DUE;
  }

  /** Whether what the scheduler set by itself may be lifted along with our drain. */
  public boolean allowLifting() {
    return state == TestState.PASSED || state == TestState.WAIVED;
  }

  public TestKind current() {
    return kinds.get(passed);
  }

  public Tests with(TestState other) {
    return new Tests(kinds, passed, other);
  }

  /** Whatever they have shown no longer counts, but tests that are due stay so. */
  public Tests withoutResult() {
    return areDue() ? this : with(TestState.NOT_DUE);
  }
}
