package io.rackmedic.agent.host;

import java.time.Duration;

/**
 * A question to the filesystem at a mount point.
 *
 * @param device tells it from another filesystem that is mounted there later
 * @param mayHang whether the answer, or the way to the mount point, depends on a server
 */
public record FilesystemQuery(String point, String device, boolean mayHang) {
  /** How long an answer is waited for. */
  public static final Duration PATIENCE = Duration.ofSeconds(5);

  /**
   * A tree has no filesystems of its own. There a file stands for the answer of each, as {@link
   * FilesystemStatus#text} writes it.
   */
  public static String standIn(String point) {
    return "/run/filesystem-status/" + point.replace('/', '-');
  }
}
