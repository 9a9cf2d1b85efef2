package io.rackmedic.collector.notice;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.Hostlist;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * One request to a receiver.
 *
 * @param upTo the position in the history of the last entry that it tells of
 */
public record Message(String contentType, String body, long upTo) {
  /** More entries than this at once are a storm. */
  static final int MAX_APART = 10;

  /**
   * The messages for some entries, by their positions.
   *
   * @param dropped how many earlier entries were never looked at
   */
  static List<Message> of(
      Receiver.Format format, SortedMap<Long, HistoryEntry> entries, long dropped) {
    return switch (format) {
      case CLOUDEVENTS -> CloudEvents.of(entries, dropped);
      case SLACK -> List.of(SlackMessage.of(entries, dropped));
    };
  }

  /** For each type of entry, the nodes that it is about. */
  static SortedMap<String, List<String>> nodesByType(Collection<HistoryEntry> entries) {
    var nodes = new TreeMap<String, List<String>>();
    entries.forEach(
        entry -> nodes.computeIfAbsent(entry.type(), _ -> new ArrayList<>()).add(entry.node()));
    return nodes;
  }

  static String hostlist(List<String> nodes) {
    List<String> names =
        nodes.stream().filter(node -> !node.equals(HistoryEntry.FLEET)).distinct().toList();
    return names.isEmpty() ? "the fleet" : Hostlist.compress(names);
  }
}
