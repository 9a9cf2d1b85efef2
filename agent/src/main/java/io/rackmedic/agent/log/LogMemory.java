package io.rackmedic.agent.log;

import java.util.List;

/**
 * What the log has said in this boot. The agent stores it, because the kernel soon overwrites its
 * own.
 *
 * @param sequence of the last record that is counted in the facts
 */
public record LogMemory(long sequence, List<LogFact> facts) {
  public static final LogMemory EMPTY = new LogMemory(-1, List.of());
}
