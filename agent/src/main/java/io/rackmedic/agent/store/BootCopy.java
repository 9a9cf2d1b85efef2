package io.rackmedic.agent.store;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.MachineId;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the agent's state in {@code /run}, which lasts exactly as long as the kernel's log and
 * counters do. Without it, a data folder that is deleted or put back would revive healed faults.
 */
public record BootCopy(HostFiles files, HostControl control) {
  private static final String NAME = "state.json";

  private record Stored(@Nullable String machine, AgentState state) {}

  Optional<AgentState> read(String bootId) {
    try {
      Stored stored =
          Json.read(files.optionalText("/run/rackmedic/" + NAME).orElse(""), Stored.class);
      return Optional.of(stored.state())
          .filter(state -> state.format() == AgentState.FORMAT && state.boot().id().equals(bootId))
          .filter(_ -> Objects.equals(stored.machine(), machine()));
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }

  void write(AgentState state) {
    control.keepForThisBoot(NAME, Json.write(new Stored(machine(), state)) + "\n");
  }

  private @Nullable String machine() {
    return MachineId.of(files).map(MachineId::value).orElse(null);
  }
}
