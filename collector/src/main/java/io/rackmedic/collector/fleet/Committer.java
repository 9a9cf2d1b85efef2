package io.rackmedic.collector.fleet;

import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.HistoryEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Logger;

/**
 * Keeps the fleet's promise: nothing is acknowledged, ordered or drained until the decision is on
 * disk.
 */
final class Committer {
  private static final Logger LOG = Logger.getLogger(Committer.class.getName());
  private static final int MAX_UNSAVED = 20_000;

  private final Journal journal;
  private final FleetView fleetView;
  private final Consumer<Batch> beforeCommit;
  private final Consumer<HistoryEntry> listener;
  private final List<Runnable> consequences = new ArrayList<>();
  private Batch batch = new Batch();

  /**
   * A committer with nothing to commit.
   *
   * @param beforeCommit may add to each batch
   * @param listener hears of each history entry once it is stored
   */
  Committer(
      Journal journal,
      FleetView fleetView,
      Consumer<Batch> beforeCommit,
      Consumer<HistoryEntry> listener) {
    this.beforeCommit = beforeCommit;
    this.journal = journal;
    this.fleetView = fleetView;
    this.listener = listener;
  }

  Batch batch() {
    return batch;
  }

  void onceStored(Runnable consequence) {
    consequences.add(consequence);
  }

  boolean isFull() {
    return batch.history().size() + consequences.size() >= MAX_UNSAVED;
  }

  boolean hasWork() {
    return !batch.isEmpty() || !consequences.isEmpty();
  }

  void flush() {
    beforeCommit.accept(batch);
    try {
      journal.requireLease();
      if (!batch.isEmpty()) {
        journal.commit(batch);
      }
    } catch (StoreException e) {
      if (fleetView.storeWorks()) {
        LOG.severe("Cannot write to the database, so repairs have stopped: " + e.getMessage());
      }
      fleetView.setStoreWorks(false);
      if (isFull() && fleetView.overflow()) {
        LOG.severe(
            MAX_UNSAVED + " changes are unsaved, so findings stand still until the database works");
      }
      return;
    }
    if (!fleetView.storeWorks()) {
      LOG.info("The database works again");
    }
    fleetView.setStoreWorks(true);
    List<HistoryEntry> stored = batch.history();
    List<Runnable> due = List.copyOf(consequences);
    batch = new Batch();
    consequences.clear();
    due.forEach(Runnable::run);
    stored.forEach(listener);
  }
}
