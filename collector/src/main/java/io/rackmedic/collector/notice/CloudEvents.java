package io.rackmedic.collector.notice;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Entries as CloudEvents 1.0, in the structured mode of its HTTP binding. */
final class CloudEvents {
  private static final String TYPE = "io.rackmedic.";
  private static final int MAX_IN_DIGEST = 100;

  private record Event(
      String specversion,
      String id,
      String source,
      String type,
      @Nullable String subject,
      Instant time,
      String datacontenttype,
      Object data) {}

  private record Digest(int count, long dropped, List<Group> types, List<Brief> first) {}

  private record Group(String type, int count, String nodes) {}

  private record Brief(String node, Instant at, String type, String summary) {}

  private CloudEvents() {}

  static List<Message> of(SortedMap<Long, HistoryEntry> entries, long dropped) {
    if (entries.size() <= Message.MAX_APART && dropped == 0) {
      return entries.entrySet().stream()
          .map(each -> {
            HistoryEntry entry = each.getValue();
            String subject = entry.node().equals(HistoryEntry.FLEET) ? null : entry.node();
            return message(each.getKey(), "", entry.type(), subject, entry.at(), entry);
          })
          .toList();
    }
    var digest =
        new Digest(
            entries.size(),
            dropped,
            Message.nodesByType(entries.values()).entrySet().stream()
                .map(each ->
                    new Group(
                        each.getKey(), each.getValue().size(), Message.hostlist(each.getValue())))
                .toList(),
            entries.values().stream()
                .limit(MAX_IN_DIGEST)
                .map(entry ->
                    new Brief(
                        entry.node(), entry.at(), entry.type(), Texts.clip(entry.summary(), 400)))
                .toList());
    Map.Entry<Long, HistoryEntry> last = requireNonNull(entries.lastEntry());
    return List.of(
        message(
            last.getKey(),
            entries.firstKey() + "..",
            "digest",
            null,
            last.getValue().at(),
            digest));
  }

  /** A repeat has the same id. The time is in it because a restored backup uses positions again. */
  private static Message message(
      long position, String from, String type, @Nullable String subject, Instant at, Object data) {
    String id = from + position + "@" + at.toEpochMilli();
    var event =
        new Event("1.0", id, "/rackmedic", TYPE + type, subject, at, "application/json", data);
    return new Message("application/cloudevents+json; charset=utf-8", Json.write(event), position);
  }
}
