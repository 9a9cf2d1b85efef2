package io.rackmedic.collector.store;

import io.rackmedic.collector.policy.NodeState;
import java.time.Instant;
import java.util.List;

/**
 * The writing side of the store. One thread uses it. Each method may throw {@link StoreException}.
 */
public interface Journal {
  /** Higher than that of any earlier collector on this store, whose writes now fail. */
  long epoch();

  /** Every node, disconnected, with its repair if one was under way. */
  List<NodeState> nodes();

  /** When each repair since that moment was ordered, oldest first. */
  List<Instant> ordersSince(Instant moment);

  /** Returns once the batch would survive a loss of power. */
  void commit(Batch batch);

  List<StoredToken> tokens();

  /** Stores a token, in place of any with the same role and name. */
  void save(StoredToken token);

  void delete(StoredToken token);
}
