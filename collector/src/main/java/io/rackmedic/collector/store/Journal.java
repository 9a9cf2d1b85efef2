package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.report.Span;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Repair;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The writing side of the store. One thread uses it. Each method may throw {@link StoreException}.
 */
public interface Journal {
  /** Higher than that of any earlier collector on this store, whose writes now fail. */
  long epoch();

  /** Fails at once, without asking the database, if no write could succeed. */
  void requireLease();

  /** Every node, disconnected, with its repair if one was under way. */
  List<NodeState> nodes();

  /** Those that were ordered since that moment, oldest first. */
  List<Repair> repairsSince(Instant moment);

  /** Those that have not ended, oldest first. */
  <D> List<D> openOperations(OperationTable.Kind<?, D> kind);

  /** The last of each node. */
  List<Span> openSpans();

  AutomationSwitch automation();

  /** Empty before the first start of a release that saves it. */
  Optional<ClockRecord> clock();

  /** From now on each commit saves the time with it, so that nothing stored is later than that. */
  void saveWithEachCommit(Supplier<ClockRecord> time);

  /** Returns once the batch would survive a loss of power. */
  void commit(Batch batch);

  List<StoredToken> tokens();

  /** Stores a token, in place of any with the same role and name. */
  void save(StoredToken token);

  void delete(StoredToken token);
}
