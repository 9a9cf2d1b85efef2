package io.rackmedic.cli.client;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.core.time.Clock;
import java.util.HashMap;
import java.util.Map;

/** Prints a line with the time whenever the state of a node or a rollout has changed. */
final class StateChanges {
  private final Terminal terminal;
  private final Map<String, String> lastShown = new HashMap<>();

  StateChanges(Terminal terminal) {
    this.terminal = terminal;
  }

  void show(String subject, String state) {
    if (!state.equals(lastShown.put(subject, state))) {
      terminal.line(FleetText.time(Clock.SYSTEM.now()) + "  " + subject + "  " + state);
    }
  }
}
