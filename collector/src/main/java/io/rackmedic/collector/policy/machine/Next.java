package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.core.api.HistoryEntry;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a phase says is to happen now. */
public sealed interface Next {
  /** The phase has done something, and is to be asked again. */
  record Again() implements Next {}

  /** Nothing can be decided, so the treatment goes on waiting for what it waited for. */
  record Undecided() implements Next {}

  /** Go to another phase. */
  record Go(Transition transition) implements Next {}

  /** Stay in the phase. There is no blocker while the treatment's own step runs. */
  record Stay(@Nullable Blocker blocker) implements Next {}

  /** End the treatment, with this line in the history. */
  record End(HistoryEntry entry) implements Next {}

  static Next waitFor(Blocker.Reason reason, String text) {
    return new Stay(new Blocker(reason, text, null));
  }

  /** Stays if a guard objects to the move. */
  static Next ifAllowed(Transaction tx, Move move, Supplier<Next> then) {
    return Guards.check(tx, move).<Next>map(Stay::new).orElseGet(then);
  }
}
