package io.rackmedic.core.api;

import io.rackmedic.core.action.Automation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code GET settings}.
 *
 * @param overrides how many rules give some nodes or actions another level
 * @param lastReload absent until this collector has been told to reload
 */
public record SettingsView(
    Automation automation, int overrides, @Nullable Reload lastReload, List<Receiver> receivers) {
  /**
   * The answer to {@code POST notices/tests}: why a receiver did not take the message, by its name.
   */
  public record Tested(List<String> receivers, Map<String, String> problems) {}

  /**
   * One of those to whom notices go. Its address is a secret.
   *
   * @param problem why the last try has failed
   */
  public record Receiver(
      String name,
      String format,
      List<String> events,
      @Nullable Instant lastSentAt,
      @Nullable String problem) {}
}
