package io.rackmedic.collector.fleet;

import io.rackmedic.collector.store.StoreException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.logging.Logger;

/** Deletes old history on the fleet's thread, with one slice in its queue at most. */
public final class Pruner {
  private static final Logger LOG = Logger.getLogger(Pruner.class.getName());

  private final BooleanSupplier deleteSlice;
  private final FleetView fleetView;
  private final Executor thread;
  private boolean queued;
  private boolean failing;

  /** The supplier tells whether it found anything to delete. */
  public Pruner(BooleanSupplier deleteSlice, FleetView fleetView, Executor thread) {
    this.deleteSlice = deleteSlice;
    this.fleetView = fleetView;
    this.thread = thread;
  }

  /** Goes on until nothing is left. Each slice goes to the back of the queue. */
  public void prune() {
    if (!queued) {
      queued = true;
      thread.execute(this::slice);
    }
  }

  private void slice() {
    queued = false;
    try {
      if (fleetView.storeWorks() && deleteSlice.getAsBoolean()) {
        prune();
      }
      failing = false;
    } catch (StoreException e) {
      if (!failing) {
        LOG.warning("Cannot delete old history: " + e.getMessage());
      }
      failing = true;
    }
  }
}
