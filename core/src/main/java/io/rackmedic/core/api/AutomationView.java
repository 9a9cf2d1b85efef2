package io.rackmedic.core.api;

import io.rackmedic.core.action.Automation;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code GET automation}: the {@link AutomationSwitch}, and what may be done while it
 * runs.
 *
 * @param level absent from an older collector
 * @param overrides how many rules give some nodes or actions another level
 */
public record AutomationView(
    boolean stopped,
    @Nullable String author,
    @Nullable String reason,
    @Nullable Instant since,
    @Nullable Automation level,
    @Nullable Integer overrides) {

  public static AutomationView of(AutomationSwitch state, Automation level, int overrides) {
    return new AutomationView(
        state.stopped(), state.author(), state.reason(), state.since(), level, overrides);
  }

  public AutomationSwitch state() {
    return new AutomationSwitch(stopped, author, reason, since);
  }
}
