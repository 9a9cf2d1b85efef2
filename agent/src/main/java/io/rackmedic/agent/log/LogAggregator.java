package io.rackmedic.agent.log;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Texts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts kernel messages into facts, in bounded memory however many there are. */
final class LogAggregator {
  private static final int MAX_FACTS = 512;
  private static final int MAX_MESSAGE_LENGTH = 400;

  private record Key(String rule, String device, @Nullable Integer code) {}

  private static final class Count {
    final @Nullable LogRule rule;
    final Deque<Long> recent = new ArrayDeque<>(0);
    long count;
    long lastAt;

    /** When it last became a fault. Zero if that was before this run. */
    long trippedAt;

    String message = "";
    boolean tripped;
    LogFact.Mended mended = LogFact.Mended.NO;

    boolean isMended() {
      return mended != LogFact.Mended.NO;
    }

    Count(@Nullable LogRule rule) {
      this.rule = rule;
    }

    void addRecent(long at, int times, int most) {
      for (int i = 0; i < Math.min(times, most); i++) {
        recent.add(at);
        if (recent.size() > most) {
          recent.removeFirst();
        }
      }
    }

    boolean isFault() {
      return rule != null && rule.severity().isFault() && !isMended();
    }
  }

  private final LogCatalogue catalogue;
  private final boolean saved;
  private final Map<Key, Count> counts = new LinkedHashMap<>();

  /** In a saved log, what has once been a fault stays one, however old. */
  static LogAggregator ofSavedLog(LogCatalogue catalogue) {
    return new LogAggregator(catalogue, List.of(), true);
  }

  static LogAggregator ofRunningNode(LogCatalogue catalogue, List<LogFact> earlier) {
    return new LogAggregator(catalogue, earlier, false);
  }

  private LogAggregator(LogCatalogue catalogue, List<LogFact> earlier, boolean saved) {
    this.saved = saved;
    this.catalogue = catalogue;
    for (LogFact fact : earlier) {
      var count = new Count(catalogue.rule(fact.rule(), fact.code()).orElse(null));
      count.count = fact.count();
      count.lastAt = fact.lastAtMillis();
      count.message = fact.message();
      count.tripped = fact.tripped();
      count.mended = fact.mended();
      counts.put(keyOf(fact), count);
    }
  }

  /** What a message has done. */
  enum Effect {
    NONE,
    /** It has only added to a count. */
    COUNTED,
    /** A finding may have appeared or gone. */
    NEWS
  }

  Effect take(LogMatch hit, LogLine line) {
    boolean endedSome = !hit.mends().isEmpty() && mend(hit);
    for (String id : hit.cancels()) {
      endedSome |= counts.remove(new Key(id, hit.device(), null)) != null;
    }
    if (!catalogue.isWorthCounting(hit)) {
      return endedSome ? Effect.NEWS : Effect.NONE;
    }
    return count(hit, line) || endedSome ? Effect.NEWS : Effect.COUNTED;
  }

  /** Takes a message that an earlier run has counted, for the time that was not stored with it. */
  void recall(LogMatch hit, LogLine line) {
    Count count = counts.get(new Key(hit.rule(), hit.device(), hit.code()));
    if (count != null
        && count.rule != null
        && count.recent.size() < count.count
        && count.rule.count() > 1) {
      count.addRecent(line.atMillis().getAsLong(), hit.times(), count.rule.count());
    }
  }

  private boolean mend(LogMatch hit) {
    boolean mendedSome = false;
    for (Map.Entry<Key, Count> entry : counts.entrySet()) {
      Key key = entry.getKey();
      // Older drivers leave the address out of some messages, which then name only the module.
      boolean sameDevice =
          hit.device().equals(LogMatch.EVERY_DEVICE)
              || key.device().equals(hit.device())
              || (LoggedAddress.isOne(hit.device()) && !LoggedAddress.isOne(key.device()));
      // A reset does not mend a missing power cable, or memory that could not be remapped.
      LogRule rule = entry.getValue().rule;
      boolean beyondReset = hit.code() != null && rule != null && !rule.selfHealing();
      if (sameDevice
          && !beyondReset
          && !entry.getValue().isMended()
          && hit.mends().stream().anyMatch(key.rule()::startsWith)) {
        mend(
            key,
            entry.getValue(),
            hit.device().equals(LogMatch.EVERY_DEVICE)
                ? LogFact.Mended.RELOADED
                : LogFact.Mended.RECOVERED);
        mendedSome = true;
      }
    }
    return mendedSome;
  }

  /** The symptoms of a failure end with it, until they are logged again. */
  private void mend(Key key, Count count, LogFact.Mended how) {
    if (count.isFault()) {
      counts.forEach((other, symptom) -> {
        if (symptom.rule != null
            && symptom.rule.isSymptomOf(key.rule())
            && !symptom.isMended()
            && (!LoggedAddress.isOne(other.device()) || other.device().equals(key.device()))) {
          symptom.mended = how;
        }
      });
    }
    count.mended = how;
  }

  private boolean count(LogMatch hit, LogLine line) {
    var key = new Key(hit.rule(), hit.device(), hit.code());
    Count count = counts.get(key);
    if (count == null) {
      count = new Count(catalogue.rule(hit.rule(), hit.code()).orElse(null));
      if (!makeRoom(count)) {
        return false;
      }
      counts.put(key, count);
    }
    boolean before = count.tripped && !count.isMended() && count.count > 0;
    LogRule rule = count.rule;
    boolean windowed = rule != null && rule.count() > 1;
    long at = saved && !windowed ? 0 : line.atMillis().getAsLong();
    long lastAt = at;
    if (rule != null && windowed) {
      count.addRecent(at, hit.times(), rule.count());
      boolean stillTripped = before && (saved || at - count.lastAt <= rule.window().toMillis());
      count.tripped =
          stillTripped
              || (count.recent.size() == rule.count()
                  && Math.abs(at - count.recent.getFirst()) <= rule.window().toMillis());
      if (before && !count.tripped && at - count.lastAt < rule.lasts().toMillis()) {
        // One more message is no sign that the fault is over, nor enough to prolong it.
        count.tripped = true;
        lastAt = count.lastAt;
      }
    } else {
      count.tripped = true;
    }
    // After a quiet second it is news again: its finding may have aged out meanwhile.
    boolean news = count.count == 0 || before != count.tripped || at - count.lastAt > 1000;
    count.trippedAt = before ? count.trippedAt : at;
    count.count += hit.times();
    count.lastAt = lastAt;
    count.message = Texts.clip(line.text(), MAX_MESSAGE_LENGTH);
    count.mended = LogFact.Mended.NO;
    return news;
  }

  /** When full, only a fault gets in, and only in place of something harmless. */
  private boolean makeRoom(Count newcomer) {
    if (counts.size() < MAX_FACTS) {
      return true;
    }
    Optional<Key> harmless =
        newcomer.isFault()
            ? counts.entrySet().stream()
                .filter(entry -> !entry.getValue().isFault())
                .map(Map.Entry::getKey)
                .findFirst()
            : Optional.empty();
    harmless.ifPresent(counts::remove);
    return harmless.isPresent();
  }

  void devicesReset(Predicate<String> devices) {
    counts.forEach((key, count) -> {
      if (count.rule != null
          && count.rule.endsWithReset()
          && !count.isMended()
          && devices.test(key.device())) {
        mend(key, count, LogFact.Mended.RECOVERED);
      }
    });
  }

  /** Ends the errors of bridges that have begun since then. */
  void bridgesDisturbedSince(long millis) {
    counts.forEach((key, count) -> {
      LogPattern pattern = catalogue.pattern(key.rule());
      if (pattern != null
          && pattern.isAboutABridge()
          && !count.isMended()
          && count.trippedAt >= millis) {
        mend(key, count, LogFact.Mended.RECOVERED);
      }
    });
  }

  /** Drops the facts behind these findings, and those that were left out for their sake. */
  void forget(Predicate<Finding.Key> findings, Devices devices) {
    Set<Key> kept =
        LogFindings.judge(facts(), catalogue, devices).stream()
            .filter(judged -> !findings.test(judged.key()))
            .map(judged -> keyOf(judged.fact()))
            .collect(Collectors.toSet());
    Set<Key> dropped;
    do {
      dropped =
          LogFindings.judge(facts(), catalogue, devices).stream()
              .map(judged -> keyOf(judged.fact()))
              .filter(key -> !kept.contains(key))
              .collect(Collectors.toSet());
    } while (counts.keySet().removeAll(dropped));
  }

  private static Key keyOf(LogFact fact) {
    return new Key(fact.rule(), fact.device(), fact.code());
  }

  List<LogFact> facts() {
    return counts.entrySet().stream()
        .map(entry -> {
          Key key = entry.getKey();
          Count count = entry.getValue();
          return new LogFact(
              key.rule(),
              key.device(),
              key.code(),
              count.count,
              count.lastAt,
              count.message,
              count.tripped,
              count.mended,
              null);
        })
        .toList();
  }
}
