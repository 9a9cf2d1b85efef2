package io.rackmedic.agent.sense;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;

/** The latest word from a source. */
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
  record Hung(Source.Activity activity, Duration deadline) implements SourceState {}
}
