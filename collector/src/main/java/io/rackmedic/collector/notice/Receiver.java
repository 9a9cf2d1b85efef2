package io.rackmedic.collector.notice;

import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Word;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A webhook that is told of events.
 *
 * @param url a secret, since whoever has it can post
 * @param events as {@link HistoryEntry#kinds} gives them
 * @param gather for how long more events are waited for after each
 */
public record Receiver(
    String name,
    URI url,
    Format format,
    Set<String> events,
    Duration gather,
    @Nullable Address proxy,
    @Nullable Path caFile) {

  /** The form of the messages. */
  public enum Format implements Word {
    CLOUDEVENTS,
    SLACK
  }

  @Override
  public String toString() {
    return name;
  }
}
