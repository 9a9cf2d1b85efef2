package io.rackmedic.agent.host;

import java.util.Set;

/** Hears of a host's changes, on any thread. */
public interface ChangeListener {
  /** From now on these changes are announced, or are no longer. */
  void following(Set<Change> changes, boolean followed);

  void changed(Change change);
}
