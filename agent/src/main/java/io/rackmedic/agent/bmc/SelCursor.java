package io.rackmedic.agent.bmc;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How far the event log has been read.
 *
 * @param last the entry that was read last; absent if the log was empty
 * @param time the BMC's clock when the log's end was last reached
 * @param searching whether our place was lost, so that only its time tells a new entry from an old
 */
record SelCursor(@Nullable SelEntry last, long time, boolean searching) {
  private static final int FIRST = 0;
  private static final int LAST = 0xffff;
  private static final int REPLY_BYTES = 18;

  /** Each entry names the next. Most BMCs count up, so a run asks for several on that guess. */
  private static final int IDS_PER_RUN = 16;

  /** What is left of a storm waits for the next reading. */
  private static final int MAX_RUNS = 16;

  /** What tells whether there is anything new. */
  static final List<String> REQUESTS =
      List.of(Ipmitool.SEL_INFO, Ipmitool.SEL_TIME, Ipmitool.selEntry(LAST));

  /** The new entries, oldest first, and the place after them. */
  record Progress(SelCursor cursor, List<SelEntry> entries) {}

  private record Reply(int next, SelEntry entry) {
    static Optional<Reply> to(int id, Map<String, Bytes> replies) {
      return Optional.ofNullable(replies.get(Ipmitool.selEntry(id)))
          .filter(bytes -> bytes.length() >= REPLY_BYTES)
          .map(bytes -> new Reply(bytes.word(0), new SelEntry(bytes.slice(2, REPLY_BYTES))));
    }
  }

  /** The log's end, from the replies to {@link #REQUESTS}. Empty if they do not tell. */
  static Optional<SelCursor> endOf(Map<String, Bytes> replies) {
    Bytes info = replies.get(Ipmitool.SEL_INFO);
    Bytes clock = replies.get(Ipmitool.SEL_TIME);
    if (info == null || clock == null) {
      return Optional.empty();
    }
    return info.word(1) == 0
        ? Optional.of(new SelCursor(null, clock.doubleWord(0), false))
        : Reply.to(LAST, replies)
            .map(reply -> new SelCursor(reply.entry(), clock.doubleWord(0), false));
  }

  /** Whether the log has no room for another entry. */
  static boolean isFull(Map<String, Bytes> replies) {
    Bytes info = replies.get(Ipmitool.SEL_INFO);
    return info != null && info.word(1) > 0 && info.word(3) < 16;
  }

  /**
   * Reads on towards the end. If our last entry is gone, the log was cleared, has wrapped or was
   * renumbered, and it is searched from its start.
   */
  Progress advance(SelCursor end, Ipmitool ipmitool) throws IOException {
    if (Objects.equals(last, end.last)) {
      return new Progress(this, List.of());
    }
    if (end.last == null) {
      return new Progress(new SelCursor(null, time, false), List.of());
    }
    Map<String, Bytes> replies = last == null ? Map.of() : fetch(last.id(), ipmitool);
    Optional<Reply> place =
        Optional.ofNullable(last)
            .flatMap(known -> Reply.to(known.id(), replies))
            .filter(reply -> reply.entry().equals(last));
    return new SelCursor(place.isPresent() ? last : null, time, searching || place.isEmpty())
        .walk(place.map(Reply::next).orElse(FIRST), replies, end, ipmitool);
  }

  private Progress walk(int from, Map<String, Bytes> known, SelCursor end, Ipmitool ipmitool)
      throws IOException {
    var replies = new HashMap<>(known);
    var entries = new ArrayList<SelEntry>();
    var visited = new HashSet<Integer>();
    SelEntry latest = last;
    int next = from;
    for (int runs = 0; next != LAST && visited.add(next); ) {
      if (Reply.to(next, replies).isEmpty() && runs++ < MAX_RUNS) {
        replies.putAll(fetch(next, ipmitool));
      }
      Optional<Reply> reply = Reply.to(next, replies);
      if (reply.isEmpty()) {
        return new Progress(new SelCursor(latest, time, searching), entries);
      }
      latest = reply.get().entry();
      if (!searching || latest.time() >= time) {
        entries.add(latest);
      }
      // Some BMCs end the log with zero.
      next = reply.get().next() == FIRST ? LAST : reply.get().next();
    }
    return new Progress(new SelCursor(latest, end.time, false), entries);
  }

  private static Map<String, Bytes> fetch(int id, Ipmitool ipmitool) throws IOException {
    return ipmitool.send(
        0,
        IntStream.range(id, Math.min(id + IDS_PER_RUN, LAST))
            .mapToObj(Ipmitool::selEntry)
            .toList());
  }
}
