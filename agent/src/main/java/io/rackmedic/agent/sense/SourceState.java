package io.rackmedic.agent.sense;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What came of a source's latest read. */
public sealed interface SourceState {
  /** Reads a source. An error of our own is a failed source like any other, never a fault. */
  static SourceState read(Source<?> source) {
    try {
      return new Read(source.read());
    } catch (IOException e) {
      return new Failed(Texts.reason(e));
    } catch (RuntimeException | LinkageError e) {
      return new Failed("internal error in the " + source.name() + " source: " + e);
    }
  }

  /** It has not finished its first read. */
  record Waiting(String source) implements SourceState {}

  /** It answered. */
  record Read(Object value) implements SourceState {}

  /** It could read nothing. */
  record Failed(String reason) implements SourceState {}

  /** It is past its deadline, and will not be called again until it returns. */
  record Hung(Source.Activity activity, Duration deadline) implements SourceState {
    static List<String> devices(List<Hung> hangs, Hung... more) {
      return Stream.concat(hangs.stream(), Stream.of(more))
          .map(hung -> hung.activity.device())
          .toList();
    }
  }

  /** Calls are stuck on some of its devices, and this is what it says of the rest. */
  record Partly(List<Hung> stuck, SourceState rest) implements SourceState {}

  static SourceState beside(List<Hung> stuck, SourceState rest) {
    return stuck.isEmpty() ? rest : new Partly(List.copyOf(stuck), rest);
  }

  /** Its calls that have not returned. */
  default List<Hung> hangs() {
    return switch (this) {
      case Hung hung -> List.of(hung);
      case Partly(List<Hung> stuck, SourceState rest) ->
          Stream.concat(stuck.stream(), rest.hangs().stream()).toList();
      case Waiting _, Read _, Failed _ -> List.of();
    };
  }
}
