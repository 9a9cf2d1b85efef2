package io.rackmedic.collector.bmc;

import java.time.Duration;
import java.util.function.Function;

/**
 * What the jobs on BMCs need from outside.
 *
 * @param bmcs by node. It throws {@code BadInputException} if there is none, or a file is unusable.
 * @param checks runs the jobs that only read, so that many of those hold up no node that is off
 */
public record PowerControl(
    Function<String, Bmc> bmcs, Leadership leadership, Timer checks, Timer switches) {
  /** No BMC would refuse a collector that has been replaced, so it must stop itself. */
  public enum Standing {
    LEADS,
    /** The database does not answer. */
    UNKNOWN,
    REPLACED
  }

  /** Asks the database. It blocks. */
  public interface Leadership {
    Standing ask();
  }

  /** Runs blocking work later. */
  public interface Timer {
    void after(Duration delay, Runnable work);
  }
}
