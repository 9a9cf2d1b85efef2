package io.rackmedic.core.api;

import io.rackmedic.core.action.Automation;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The one switch that stops all automation.
 *
 * @param author who last moved it
 * @param level what may be done while it runs; only in the answers of {@code automation}
 * @param overrides there too: how many rules give some nodes or actions another level
 */
public record AutomationSwitch(
    boolean stopped,
    @Nullable String author,
    @Nullable String reason,
    @Nullable Instant since,
    @Nullable Automation level,
    @Nullable Integer overrides) {
  public static final AutomationSwitch RUNNING = new AutomationSwitch(false, null, null, null);

  public AutomationSwitch(
      boolean stopped, @Nullable String author, @Nullable String reason, @Nullable Instant since) {
    this(stopped, author, reason, since, null, null);
  }

  public AutomationSwitch at(Automation setLevel, int rules) {
    return new AutomationSwitch(stopped, author, reason, since, setLevel, rules);
  }
}
