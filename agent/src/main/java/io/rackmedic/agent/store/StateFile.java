package io.rackmedic.agent.store;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link AgentState} on disk. One thread changes it; any may read it. */
public final class StateFile {
  public static final String NAME = "state.json";
  private static final Logger LOG = Logger.getLogger(StateFile.class.getName());

  private final Storage storage;
  private volatile AgentState state;
  private final @Nullable BootCopy copy;
  private volatile @Nullable String failure;

  /** With no copy, the data folder alone is believed. */
  public StateFile(Storage storage, String bootId, @Nullable BootCopy copy) {
    this.storage = storage;
    this.copy = copy;
    try {
      state = load(storage, bootId);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot use " + NAME + " in the data folder: " + Texts.reason(e) + ".", e);
    }
    if (copy != null) {
      copy.read(bootId).ifPresent(this::catchUp);
      copy.write(state);
    }
  }

  /**
   * The baseline and the epoch stay the folder's, so that a person can still reset them. The folder
   * is ahead only if an agent that keeps no copy has run meanwhile.
   */
  private void catchUp(AgentState copied) {
    if (copied.boot().logOrEmpty().sequence() >= state.boot().logOrEmpty().sequence()) {
      remember(copied.withBaseline(state.baseline()).withEpoch(state.epoch()));
    }
  }

  static void discard(Storage storage) throws IOException {
    storage.write(NAME, Json.write(AgentState.EMPTY) + "\n");
  }

  static void forgetBaseline(Storage storage) throws IOException {
    try {
      AgentState stored = Json.read(storage.read(NAME).orElse(""), AgentState.class);
      if (stored.format() == AgentState.FORMAT) {
        AgentState rest =
            stored.withBaseline(Baseline.EMPTY).withGpus(Map.of()).withTools(ToolReadings.NONE);
        storage.write(NAME, Json.write(rest) + "\n");
      }
    } catch (MalformedException e) {
      // Then it has none.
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
    try {
      storage.write(NAME, Json.write(next) + "\n");
    } catch (IOException e) {
      if (failure == null) {
        LOG.warning(
            "Cannot write "
                + NAME
                + ", so the agent will refuse repairs until it can: "
                + Texts.reason(e));
      }
      failure = Texts.reason(e);
      throw e;
    }
    failure = null;
    take(next);
  }

  private void take(AgentState next) {
    state = next;
    if (copy != null) {
      copy.write(next);
    }
  }

  /** Why the last write failed, if it did. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Finds out that the disk has filled up or has room again, before a repair depends on it. */
  public void checkDisk() {
    if (failure != null || storage.mayRefuseWrites()) {
      save(state);
    }
  }

  /** Changes the state, and saves it if the disk allows. */
  public void remember(AgentState next) {
    if (!next.equals(state)) {
      save(next);
    }
  }

  private void save(AgentState next) {
    try {
      commit(next);
    } catch (IOException e) {
      take(next);
    }
  }
}
