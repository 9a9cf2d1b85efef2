package io.rackmedic.agent.sense;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.node.Baseline;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** All that is known of a node at one moment. */
public record Snapshot(Map<Class<?>, SourceState> sources, Duration sinceBoot, Baseline baseline) {
  /** A source's reading. If there is none, the check that asked can neither raise nor clear. */
  public <T> T get(Class<T> type) {
    return valueOf(requireNonNull(sources.get(type), type.getSimpleName()), type);
  }

  private static <T> T valueOf(SourceState state, Class<T> type) {
    return switch (state) {
      case SourceState.Partly(_, SourceState rest) -> valueOf(rest, type);
      case SourceState.Read(Object value) -> type.cast(value);
      case SourceState.Failed(String reason) -> throw new MissingReadingException(reason);
      case SourceState.Waiting(String source) ->
          throw new MissingReadingException(source + " has not answered yet");
      case SourceState.Hung(Source.Activity activity, _) ->
          throw new MissingReadingException(activity.description() + " has not returned");
    };
  }

  /** With something that the agent remembers, which {@link #find} then gives by its class. */
  public Snapshot with(Record remembered) {
    var all = new LinkedHashMap<>(sources);
    all.put(remembered.getClass(), new SourceState.Read(remembered));
    return new Snapshot(all, sinceBoot, baseline);
  }

  /** Whether the source's first read is still under way. */
  public boolean awaits(Class<?> type) {
    return sources.get(type) instanceof SourceState.Waiting;
  }

  /** Whether any of the source's calls is stuck. */
  public boolean hangs(Class<?> type) {
    return !requireNonNull(sources.get(type)).hangs().isEmpty();
  }

  public <T> Optional<T> find(Class<T> type) {
    SourceState state = sources.get(type);
    return (state instanceof SourceState.Partly(_, SourceState rest) ? rest : state)
            instanceof SourceState.Read(Object value)
        ? Optional.of(type.cast(value))
        : Optional.empty();
  }
}
