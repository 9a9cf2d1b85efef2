package io.rackmedic.agent.sense;

/** A rule: a pure function from a snapshot to findings. */
public interface Check {
  /** Stays the same from release to release: stored findings name their check. */
  String name();

  void examine(Snapshot snapshot, CheckResult result);
}
