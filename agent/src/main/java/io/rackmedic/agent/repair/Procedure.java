package io.rackmedic.agent.repair;

import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** How one action is done on a host. Its methods block, and read the host afresh. */
interface Procedure {
  /** The longest that any one program of a harmless repair may run. */
  Duration PROGRAM_DEADLINE = Duration.ofMinutes(2);

  boolean isNeeded() throws IOException;

  /** Why this host must not do it now. */
  Optional<String> obstacle() throws IOException;

  void perform(Consumer<Step> transcript) throws IOException;
}
