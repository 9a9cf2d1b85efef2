package io.rackmedic.agent.tool;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Takes a reading by running a program. Unlike a source, it is never on the polling path. */
public interface ToolReader<R> {
  /**
   * What a reader must know beside the host.
   *
   * @param disturbed whether a repair or a person may have reset devices since the last reading
   * @param mustStop whether to give up what is left; any thread may ask
   */
  record Conditions(boolean disturbed, BooleanSupplier mustStop) {}

  /** Blocks, but not for ever. At most one call is in flight. */
  R read(R earlier, Conditions conditions);

  /** How long to wait after the latest reading. */
  Duration rest();
}
