package io.rackmedic.agent.run;

import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.Optional;

/** The collector's hold and the node's own. Any thread may ask; the agent's loop rereads. */
final class Holds {
  private final StateFile state;
  private final Storage storage;
  private final Clock clock;
  private volatile Optional<Hold> local = Optional.empty();

  Holds(StateFile state, Storage storage, Clock clock) {
    this.state = state;
    this.storage = storage;
    this.clock = clock;
    reread();
  }

  void reread() {
    try {
      local = LocalHold.parse(storage.read(LocalHold.FILE), clock.now());
    } catch (IOException e) {
      // What was last read stands.
    }
  }

  Optional<Hold> local() {
    return local;
  }

  Optional<Hold> current() {
    return local.or(() -> state.get().holdAt(clock.now()));
  }
}
