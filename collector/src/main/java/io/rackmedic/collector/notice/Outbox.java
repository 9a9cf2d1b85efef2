package io.rackmedic.collector.notice;

import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * What one receiver has yet to be told. It has a place in the history, which moves only once a
 * message has arrived, so a restart may repeat one and loses none. One thread calls {@link #poll}.
 */
final class Outbox {
  private static final Logger LOG = Logger.getLogger(Outbox.class.getName());

  /** How far behind a receiver may be, in entries of any kind. */
  static final int MAX_BEHIND = 20_000;

  private static final int READ_AT_ONCE = 1000;

  /** A storm that goes on is told this many times less often than a single event would be. */
  private static final int GATHERS_OF_A_STORM = 6;

  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  interface Sender {
    /** Blocks, up to a deadline. */
    Delivery send(Message message);
  }

  sealed interface Delivery {
    record Sent() implements Delivery {}

    /** It is tried again. */
    record Failed(String problem) implements Delivery {}

    /** It is given up, or it would stand in the way of all that follow. */
    record Refused(String problem) implements Delivery {}
  }

  private final Receiver receiver;
  private final HistoryReader history;
  private final Sender sender;
  private final LongConsumer save;
  private final Clock clock;
  private final NavigableMap<Long, HistoryEntry> pending = new TreeMap<>();
  private long readUpTo;
  private long savedUpTo = -1;
  private long dropped;
  private Duration firstSeenAt = Duration.ZERO;
  private Duration lastSeenAt = Duration.ZERO;
  private Duration retryAt;
  private Duration retry = FIRST_RETRY;
  private volatile @Nullable Instant lastSentAt;
  private volatile @Nullable String problem;

  Outbox(Receiver receiver, HistoryReader history, Sender sender, LongConsumer save, Clock clock) {
    this.receiver = receiver;
    this.history = history;
    this.sender = sender;
    this.save = save;
    this.clock = clock;
    this.retryAt = clock.monotonic();
  }

  void poll() {
    if (savedUpTo < 0) {
      // A receiver that is new starts at the end of the history.
      long end = history.lastPosition();
      readUpTo = Math.min(end, history.told(receiver.name()).orElse(end));
      told(readUpTo);
    }
    Duration now = clock.monotonic();
    read(now);
    if (pending.isEmpty()) {
      // Not each time, since every entry would then cost a second write.
      if (readUpTo - savedUpTo >= READ_AT_ONCE) {
        told(readUpTo);
      }
      return;
    }
    boolean gathered =
        now.minus(lastSeenAt).compareTo(receiver.gather()) >= 0
            || now.minus(firstSeenAt).compareTo(receiver.gather().multipliedBy(GATHERS_OF_A_STORM))
                >= 0;
    if (gathered && now.compareTo(retryAt) >= 0) {
      deliver();
    }
  }

  private void read(Duration now) {
    long end = history.lastPosition();
    long oldestKept = end - MAX_BEHIND;
    dropped += Math.max(0, oldestKept - readUpTo) + pending.headMap(oldestKept, true).size();
    pending.headMap(oldestKept, true).clear();
    readUpTo = Math.max(readUpTo, oldestKept);
    while (readUpTo < end) {
      SortedMap<Long, HistoryEntry> entries = history.after(readUpTo, READ_AT_ONCE);
      readUpTo = entries.isEmpty() ? end : entries.lastKey();
      entries.forEach((position, entry) -> {
        if (entry.isOfAKindIn(receiver.events())) {
          firstSeenAt = pending.isEmpty() ? now : firstSeenAt;
          lastSeenAt = now;
          pending.put(position, entry);
        }
      });
    }
  }

  private void deliver() {
    for (Message message : Message.of(receiver.format(), pending, dropped)) {
      switch (sender.send(message)) {
        case Delivery.Failed(String why) -> {
          complain(why + ". It is tried again.");
          retryAt = clock.monotonic().plus(retry);
          retry = Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
          return;
        }
        case Delivery.Refused(String why) -> complain(why + ", so that message was given up.");
        case Delivery.Sent() -> arrived();
      }
      retry = FIRST_RETRY;
      dropped = 0;
      pending.headMap(message.upTo(), true).clear();
      told(message.upTo());
    }
  }

  /** Any thread may say so. */
  void arrived() {
    lastSentAt = clock.now();
    problem = null;
  }

  private void complain(String why) {
    if (!why.equals(problem)) {
      LOG.warning("Cannot send a notice to " + receiver.name() + ": " + why);
    }
    problem = why;
  }

  private void told(long position) {
    savedUpTo = position;
    save.accept(position);
  }

  /** Any thread may ask. */
  SettingsView.Receiver view() {
    return new SettingsView.Receiver(
        receiver.name(),
        receiver.format().word(),
        receiver.events().stream().sorted().toList(),
        lastSentAt,
        problem);
  }
}
