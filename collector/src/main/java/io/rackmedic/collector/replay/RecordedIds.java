package io.rackmedic.collector.replay;

import io.rackmedic.collector.recording.Entry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ids that the collector gave out at the present moment. A replay that decides the same needs
 * the same ids, or the recorded results would answer no order of its own.
 */
final class RecordedIds {
  private final Map<String, Deque<String>> ofNodes = new HashMap<>();
  private final Map<String, Deque<String>> ofTests = new HashMap<>();
  private long madeUp;

  void add(Entry.Id id) {
    (id.ofTest() ? ofTests : ofNodes)
        .computeIfAbsent(id.nodes(), _ -> new ArrayDeque<>())
        .add(id.id());
  }

  String next(String node) {
    Deque<String> recorded = ofNodes.get(node);
    return recorded == null || recorded.isEmpty() ? "replay-" + madeUp : recorded.getFirst();
  }

  void use(String node) {
    var _ = take(ofNodes.get(node));
  }

  String takeForTest(String nodes) {
    return take(ofTests.get(nodes));
  }

  private String take(@Nullable Deque<String> recorded) {
    return recorded == null || recorded.isEmpty() ? "replay-" + madeUp++ : recorded.removeFirst();
  }

  void clear(String node) {
    ofNodes.remove(node);
    ofTests.remove(node);
  }

  void clear() {
    ofNodes.clear();
    ofTests.clear();
  }
}
