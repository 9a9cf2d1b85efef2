package io.rackmedic.agent.log;

import java.util.List;
import java.util.Optional;

/**
 * What the log has said in this boot. The agent stores it, because the kernel soon overwrites its
 * own.
 *
 * @param sequence of the last record that is counted in the facts
 */
public record LogState(long sequence, List<LogFact> facts) {
  public static final LogState EMPTY = new LogState(-1, List.of());

  /** What was concluded of the fact, unless its message has come again since. */
  Optional<Judgement> judgementOf(LogFact fact) {
    return facts.stream()
        .filter(known -> known.judgement() != null && known.judged(null).equals(fact))
        .findFirst()
        .map(LogFact::judgement);
  }
}
