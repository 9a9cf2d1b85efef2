package io.rackmedic.agent.run;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.ChangeListener;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.logging.Logger;

/**
 * The agent of this process. A reload starts it afresh from its data folder, as a restart would.
 */
public final class AgentProcess implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(AgentProcess.class.getName());

  private final Host host;
  private final Storage storage;
  private final List<Transport> collectors;

  /** The host's watchers last as long as the process, and say only once what they follow. */
  private final Set<Change> followed = EnumSet.noneOf(Change.class);

  private RunningAgent agent;
  private ChangeListener listener;

  public AgentProcess(AgentConfig config, Host host, Storage storage, List<Transport> collectors) {
    this.host = host;
    this.storage = storage;
    this.collectors = collectors;
    agent = new RunningAgent(config, host, storage, collectors);
    listener = agent.changeListener();
    host.files().follow(new Relay());
  }

  /** The old agent has ended and no new one has begun, so nothing watches the node. */
  public static final class RestartFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RestartFailedException(RuntimeException cause) {
      super(cause);
    }
  }

  /** Blocks until a repair or a test that is running has ended. */
  public void reconfigure(AgentConfig config) throws InterruptedException {
    if (current().isBusy()) {
      LOG.info("The reload waits for the repair or test that is running");
    }
    requireReadableData();
    while (!replace(config)) {
      do {
        Thread.sleep(Poller.TICK);
      } while (current().isBusy());
      requireReadableData();
    }
  }

  /** The running agent gets by on a failed disk, but no other could start from it. */
  private void requireReadableData() {
    for (String file : List.of(StateFile.NAME, Spool.FILE)) {
      try {
        var _ = storage.read(file);
      } catch (IOException e) {
        throw new BadInputException(
            "Cannot read " + file + " in the data folder: " + Texts.reason(e) + ".", e);
      }
    }
  }

  private synchronized boolean replace(AgentConfig config) {
    if (!agent.retire()) {
      return false;
    }
    try {
      agent = new RunningAgent(config, host, storage, collectors);
    } catch (RuntimeException e) {
      throw new RestartFailedException(e);
    }
    listener = agent.changeListener();
    listener.following(Set.copyOf(followed), true);
    return true;
  }

  /** Has it put in the node's history. */
  public void note(Reload reload) {
    current().note(reload);
  }

  private synchronized RunningAgent current() {
    return agent;
  }

  @Override
  public void close() {
    current().close();
  }

  private final class Relay implements ChangeListener {
    @Override
    public void following(Set<Change> changes, boolean isFollowed) {
      synchronized (AgentProcess.this) {
        var _ = isFollowed ? followed.addAll(changes) : followed.removeAll(changes);
        listener.following(changes, isFollowed);
      }
    }

    @Override
    public void changed(Change change) {
      synchronized (AgentProcess.this) {
        listener.changed(change);
      }
    }
  }
}
