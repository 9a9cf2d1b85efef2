package io.rackmedic.agent.service;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The daemons that the node runs, has run or has enabled.
 *
 * @param own those that run now as services of the host itself, and so belong in its baseline
 */
public record JobDaemons(Map<JobDaemon, State> states, Set<JobDaemon> own) {
  /** How a daemon stands. */
  public enum State {
    RUNNING,
    /** It is enabled, and someone has stopped it. */
    STOPPED,
    /** It is enabled, and systemd has not started it in this boot. */
    NEVER_STARTED,
    /** systemd says that it has failed. */
    FAILED,
    /** It has no process, and systemd does not say why. */
    GONE,
    /** The host's processes cannot be seen from here. */
    HIDDEN
  }

  public Set<String> ownLabels() {
    return own.stream().map(JobDaemon::label).collect(Collectors.toSet());
  }
}
