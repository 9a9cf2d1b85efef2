package io.rackmedic.agent.command;

import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.time.Duration;
import java.util.List;

/** The agent's settings for the BMC and the cables. docs/settings.md describes them. */
final class ToolOptions {
  private static final Setting<Boolean> BMC = new Setting<>("bmc.enabled", Value::flag);
  private static final Setting<Duration> BMC_INTERVAL =
      new Setting<>("bmc.interval", value -> atLeast(Duration.ofSeconds(1), value));
  private static final Setting<Boolean> CABLES = new Setting<>("cables.enabled", Value::flag);
  private static final Setting<Duration> CABLES_INTERVAL =
      new Setting<>("cables.interval", value -> atLeast(Duration.ofMinutes(1), value));

  static final List<Setting<?>> ALL = List.of(BMC, BMC_INTERVAL, CABLES, CABLES_INTERVAL);

  private ToolOptions() {}

  static ToolSettings read(Settings settings) {
    return new ToolSettings(
        settings.get(BMC, true) ? settings.get(BMC_INTERVAL, ToolSettings.BMC_INTERVAL) : null,
        settings.get(CABLES, true)
            ? settings.get(CABLES_INTERVAL, ToolSettings.CABLES_INTERVAL)
            : null);
  }

  private static Duration atLeast(Duration least, Value value) {
    return value.durationBetween(least, Duration.ofDays(1));
  }
}
