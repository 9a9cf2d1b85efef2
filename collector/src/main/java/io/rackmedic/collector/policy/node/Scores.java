package io.rackmedic.collector.policy.node;

import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The fading counts of a node's flaps and recurring faults. */
public record Scores(Map<Key, Decay.Score> all) implements NodeState.Part {
  private static final int MAX_OF_A_KIND = 256;

  /** What is counted. */
  public enum Kind implements Word {
    FLAPS,
    OFFENCES
  }

  /** The node, a device, or a part whose identity is known and that takes its score along. */
  public record Subject(String name, boolean isPart) {
    public static final Subject NODE = new Subject("node", false);
  }

  /** Names one score. */
  public record Key(Kind kind, Subject subject) {}

  public List<Subject> subjects() {
    return all.keySet().stream().map(Key::subject).toList();
  }

  public Scores adding(Key key, Decay decay, double events, Instant at) {
    var added = new HashMap<>(all);
    long alike = all.keySet().stream().filter(other -> other.kind() == key.kind()).count();
    if (alike < MAX_OF_A_KIND || all.containsKey(key)) {
      added.put(key, decay.add(all.get(key), events, at));
    }
    return new Scores(Map.copyOf(added));
  }

  public Scores without(Predicate<Key> unwanted) {
    var kept = new HashMap<>(all);
    return kept.keySet().removeIf(unwanted) ? new Scores(Map.copyOf(kept)) : this;
  }
}
