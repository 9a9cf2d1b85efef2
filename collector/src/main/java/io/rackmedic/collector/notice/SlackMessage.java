package io.rackmedic.collector.notice;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * Entries as one message for Slack's incoming webhooks. What nodes and users have said goes only
 * into plain-text blocks, where Slack makes no link and no mention of it.
 */
final class SlackMessage {
  /** Slack takes 3,000 characters in a block, and 50 blocks. */
  private static final int LONGEST_LINE = 450;

  private record Body(String text, boolean mrkdwn, List<Section> blocks) {}

  private record Section(String type, Text text) {}

  private record Text(String type, String text, boolean emoji) {}

  private SlackMessage() {}

  static Message of(SortedMap<Long, HistoryEntry> entries, long dropped) {
    SortedMap<String, List<String>> byType = Message.nodesByType(entries.values());
    Stream<String> lines =
        entries.size() <= Message.MAX_APART
            ? entries.values().stream().map(SlackMessage::line)
            : byType.keySet().stream().map(type -> line(type, entries.values()));
    Stream<String> loss =
        Stream.of(
                Texts.count(dropped, "earlier event")
                    + " did not fit in the queue. 'rackmedic history' has them.")
            .filter(_ -> dropped > 0);
    // Slack shows this in a notification. It holds only our own words and node names.
    String headline =
        byType.entrySet().stream()
            .map(
                each -> each.getKey() + " on " + Texts.clip(Message.hostlist(each.getValue()), 100))
            .collect(joining("; ", "Rackmedic: ", ""));
    List<Section> blocks =
        Stream.concat(loss, lines)
            .limit(45)
            .map(line ->
                new Section(
                    "section",
                    new Text("plain_text", escape(Texts.clip(line, LONGEST_LINE)), false)))
            .toList();
    return new Message(
        "application/json; charset=utf-8",
        Json.write(new Body(headline, false, blocks)),
        entries.lastKey());
  }

  private static String line(HistoryEntry entry) {
    return "%s  %s  %s: %s"
        .formatted(
            entry.at().truncatedTo(ChronoUnit.SECONDS),
            Message.hostlist(List.of(entry.node())),
            entry.type(),
            entry.summary());
  }

  private static String line(String type, Collection<HistoryEntry> all) {
    List<HistoryEntry> entries = all.stream().filter(entry -> entry.type().equals(type)).toList();
    String nodes =
        Texts.clip(Message.hostlist(entries.stream().map(HistoryEntry::node).toList()), 200);
    return entries.size() == 1
        ? line(entries.getFirst())
        : "%s, %d times, on %s. The last: %s"
            .formatted(type, entries.size(), nodes, entries.getLast().summary());
  }

  private static String escape(String text) {
    return Texts.printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
