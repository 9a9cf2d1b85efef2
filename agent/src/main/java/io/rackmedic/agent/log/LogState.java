package io.rackmedic.agent.log;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the log has said in this boot. The agent stores it, because the kernel soon overwrites its
 * own.
 *
 * @param sequence of the last record that is counted in the facts
 * @param pstore null if the agent has never looked there
 */
public record LogState(long sequence, List<LogFact> facts, Pstore.@Nullable Seen pstore) {
  public static final LogState EMPTY = new LogState(-1, List.of(), null);

  /** All that still holds in the next boot: which crashes have been told of. */
  public Optional<LogState> afterReboot() {
    return Optional.ofNullable(pstore)
        .map(seen -> new Pstore.Seen(seen.newestAt(), seen.undated(), false))
        .map(seen -> new LogState(-1, List.of(), seen));
  }

  /** What was concluded of the fact, unless its message has come again since. */
  Optional<Judgement> judgementOf(LogFact fact) {
    return facts.stream()
        .filter(known -> known.judgement() != null && known.judged(null).equals(fact))
        .findFirst()
        .map(LogFact::judgement);
  }
}
