package io.rackmedic.agent.tool;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How often the outside programs are run. Null switches one off. */
public record ToolSettings(@Nullable Duration bmc, @Nullable Duration cables) {
  public static final Duration BMC_INTERVAL = Duration.ofMinutes(1);
  public static final Duration CABLES_INTERVAL = Duration.ofMinutes(15);
  public static final ToolSettings DEFAULT = new ToolSettings(BMC_INTERVAL, CABLES_INTERVAL);
}
