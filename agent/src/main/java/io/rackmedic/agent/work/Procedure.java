package io.rackmedic.agent.work;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** How one action is done on a host. Its methods block, and read the host afresh. */
public interface Procedure {
  /** The longest that any one program of a harmless repair may run. */
  Duration PROGRAM_DEADLINE = Duration.ofMinutes(2);

  default boolean isNeeded() throws IOException {
    return true;
  }

  /** Why this host must not do it now. */
  Optional<String> obstacle() throws IOException;

  void perform(Transcript transcript) throws IOException;
}
