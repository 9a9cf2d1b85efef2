package io.rackmedic.agent.log;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The site's settings for what the kernel log means.
 *
 * @param drills whether lines written from user space count
 */
public record LogSettings(List<CodeOverride> xids, List<CodeOverride> sxids, boolean drills) {
  public static final LogSettings DEFAULT = new LogSettings(List.of(), List.of(), false);
  public static final int MAX_COUNT = 1000;

  /**
   * A code has this class once it has come {@code count} times within {@code window} on a device.
   *
   * @param xidClass null keeps the catalogue's
   */
  public record CodeOverride(int code, @Nullable XidClass xidClass, int count, Duration window) {}
}
