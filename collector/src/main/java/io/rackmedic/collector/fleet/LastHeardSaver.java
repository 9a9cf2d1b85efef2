package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.node.NodeState;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;

/**
 * Stores when each connected node was last heard, about once a minute and a few nodes at a time.
 */
final class LastHeardSaver {
  private static final int AT_ONCE = 500;

  private final FleetEngine engine;
  private final Committer committer;
  private final Deque<String> unsaved = new ArrayDeque<>();

  LastHeardSaver(FleetEngine engine, Committer committer) {
    this.engine = engine;
    this.committer = committer;
  }

  /** Does nothing while the last round is still under way. */
  void beginRound(Collection<String> connected) {
    if (unsaved.isEmpty()) {
      unsaved.addAll(connected);
    }
  }

  /** Call it each second. */
  void saveSome() {
    for (int saved = 0; saved < AT_ONCE && !unsaved.isEmpty(); saved++) {
      save(unsaved.remove());
    }
  }

  void save(String name) {
    engine
        .find(name)
        .filter(NodeState::isUp)
        .ifPresent(node -> committer.batch().heard(name, node.lastHeard()));
  }
}
