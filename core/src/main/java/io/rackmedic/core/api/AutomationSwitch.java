package io.rackmedic.core.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The one switch that stops all automation.
 *
 * @param author who last moved it
 */
public record AutomationSwitch(
    boolean stopped, @Nullable String author, @Nullable String reason, @Nullable Instant since) {
  public static final AutomationSwitch RUNNING = new AutomationSwitch(false, null, null, null);
}
