package io.rackmedic.agent.command;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** This node as a command that is run on it sees it, with what its agent has stored. */
final class ThisNode {
  private ThisNode() {}

  static LocalCheck check(Settings settings) {
    return new LocalCheck(
        AgentSettings.config(settings).withProbes(ScriptSettings.forCommand(settings)),
        Host.at(AgentSettings.root(settings)),
        Clock.SYSTEM,
        agentState(settings),
        Map.of());
  }

  /**
   * Empty if no agent runs here, or its folder is root's. The node is then judged without its past.
   */
  static Optional<String> agentState(Settings settings) {
    Optional<String> state = read(AgentSettings.data(settings).resolve(StateFile.NAME));
    return LocalHold.parse(
            read(AgentSettings.data(settings).resolve(LocalHold.FILE)), Clock.SYSTEM.now())
        .map(hold -> withHold(state, hold))
        .or(() -> state);
  }

  private static String withHold(Optional<String> state, Hold hold) {
    try {
      return Json.write(Json.read(state.orElse(""), AgentState.class).withHold(hold));
    } catch (MalformedException e) {
      return Json.write(AgentState.empty("").withHold(hold));
    }
  }

  private static Optional<String> read(Path file) {
    try {
      return Optional.of(Files.readString(file));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
