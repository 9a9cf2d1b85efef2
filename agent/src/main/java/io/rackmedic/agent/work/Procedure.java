package io.rackmedic.agent.work;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * How one action is done on a host. Its methods block, and read the host afresh. Only {@link
 * #perform} changes anything.
 */
public interface Procedure {
  /** The longest that any one program of a repair may run, unless it is known to need more. */
  Duration PROGRAM_DEADLINE = Duration.ofMinutes(2);

  default boolean isNeeded() throws IOException {
    return true;
  }

  /** Why this host cannot do it, whatever a hook does first. */
  default Optional<String> whyNotApplicable() throws IOException {
    return Optional.empty();
  }

  /** Why this host must not do it as things stand. */
  default Optional<String> obstacle() throws IOException {
    return Optional.empty();
  }

  void perform(Transcript transcript) throws IOException;
}
