package io.rackmedic.agent.store;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.Optional;
import java.util.logging.Logger;

/** Keeps the {@link AgentState} on disk. One thread changes it; any may read it. */
public final class StateFile {
  public static final String NAME = "state.json";
  private static final Logger LOG = Logger.getLogger(StateFile.class.getName());

  private final Storage storage;
  private volatile AgentState state;
  private boolean failing;

  public StateFile(Storage storage, String bootId) {
    this.storage = storage;
    try {
      state = load(storage, bootId);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot use " + NAME + " in the data folder: " + Texts.reason(e) + ".", e);
    }
  }

  private static AgentState load(Storage storage, String bootId) throws IOException {
    Optional<String> text = storage.read(NAME);
    try {
      return AgentState.parse(text, bootId);
    } catch (MalformedException e) {
      // The collector has the baseline and the hold, and never sends a command twice.
      LOG.warning(
          NAME + " is damaged (" + e.getMessage() + "). It is kept as " + NAME + ".damaged.");
      storage.write(NAME + ".damaged", text.orElse(""));
      return AgentState.empty(bootId);
    }
  }

  public AgentState get() {
    return state;
  }

  /** Changes the state only if the change reaches the disk. */
  public void commit(AgentState next) throws IOException {
    storage.write(NAME, Json.write(next) + "\n");
    state = next;
    failing = false;
  }

  /** Changes the state, and saves it if the disk allows. */
  public void remember(AgentState next) {
    if (next.equals(state)) {
      return;
    }
    try {
      commit(next);
    } catch (IOException e) {
      if (!failing) {
        LOG.warning(
            "Cannot write "
                + NAME
                + ", so the agent will refuse repairs until it can: "
                + Texts.reason(e));
      }
      failing = true;
      state = next;
    }
  }
}
