package io.rackmedic.collector.fleet;

import java.util.function.LongSupplier;
import java.util.logging.Logger;

/**
 * Tells when the fleet's thread stands still, as on a disk that hangs. Heartbeats and scrapes would
 * go on, and show every node as it last was.
 */
public final class Watchdog {
  private static final Logger LOG = Logger.getLogger(Watchdog.class.getName());

  /** Looks, not time: a pause of the whole process is no hang. */
  static final int PATIENCE = 30;

  private final LongSupplier tasksDone;
  private final FleetView fleetView;
  private long seen;
  private int looksWithNoProgress;

  /** Any finished task is progress, so that a long queue is no hang either. */
  public Watchdog(LongSupplier tasksDone, FleetView fleetView) {
    this.tasksDone = tasksDone;
    this.fleetView = fleetView;
  }

  /** Call it each second, from a thread of its own. */
  public void look() {
    long done = tasksDone.getAsLong();
    looksWithNoProgress = done == seen ? looksWithNoProgress + 1 : 0;
    seen = done;
    boolean hung = looksWithNoProgress >= PATIENCE;
    if (hung != fleetView.isHung()) {
      fleetView.setHung(hung);
      if (hung) {
        LOG.severe(
            "Nothing has been decided or stored for "
                + PATIENCE
                + " s, so findings and repairs stand still. The disk may hang.");
      } else {
        LOG.info("Findings and repairs go on");
      }
    }
  }
}
