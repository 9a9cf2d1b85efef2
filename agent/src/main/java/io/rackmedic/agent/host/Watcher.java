package io.rackmedic.agent.host;

import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.util.Set;
import java.util.logging.Logger;

/** One of the ways in which the kernel announces changes. */
interface Watcher {
  Set<Change> changes();

  /** Blocks for as long as it works. */
  void follow(ChangeListener listener) throws IOException, InterruptedException;

  /** Follows on a thread of its own. */
  default void start(ChangeListener listener) {
    Runnable task =
        () -> {
          try {
            follow(listener);
          } catch (IOException | InterruptedException e) {
            Logger.getLogger(Watcher.class.getName())
                .warning(
                    "Cannot follow the kernel's events, so the agent polls more often: "
                        + Texts.reason(e));
          } finally {
            listener.following(changes(), false);
          }
        };
    Daemons.named("changes").newThread(task).start();
  }
}
