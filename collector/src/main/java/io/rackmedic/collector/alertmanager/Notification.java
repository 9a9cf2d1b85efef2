package io.rackmedic.collector.alertmanager;

import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of Alertmanager's webhook, version 4, as far as it matters here. */
public record Notification(String version, List<Alert> alerts) {
  /**
   * One body can mix firing and resolved alerts.
   *
   * @param endsAt in the year 1 while it fires
   */
  public record Alert(
      Status status,
      Map<String, String> labels,
      Map<String, String> annotations,
      Instant startsAt,
      @Nullable Instant endsAt) {}

  /** An alert's own state. */
  public enum Status implements Word {
    FIRING,
    RESOLVED
  }

  /** The answer: how many alerts came to each end. */
  public record Receipt(int firing, int resolved, int unmapped, int unknownNode) {}
}
