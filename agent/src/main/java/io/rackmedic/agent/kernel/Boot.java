package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which boot of the node this is, and how long ago it began. */
public final class Boot {
  // If the uptime cannot be read, the node gets no grace after boot.
  private static final Duration LONG_AGO = Duration.ofDays(365);
  private static final Pattern UPTIME = Pattern.compile("(\\d{1,10}(\\.\\d{1,9})?)(\\s.*)?");

  private final HostFiles files;
  private final Clock clock;
  private final String id;
  private Duration lastRead = LONG_AGO;
  private Duration lastChangedAt;

  public Boot(HostFiles files, Clock clock) {
    this.files = files;
    this.clock = clock;
    // With no boot id, each run counts as a boot, so no old command can ever match.
    this.id =
        files
            .value("/proc/sys/kernel/random/boot_id")
            .filter(text -> text.length() <= 64)
            .orElseGet(() -> UUID.randomUUID().toString());
    this.lastChangedAt = clock.monotonic();
  }

  public String id() {
    return id;
  }

  /**
   * From {@code /proc/uptime}. Where that file stands still, as in a host tree, time still runs.
   */
  public synchronized Duration uptime() {
    Duration read =
        files
            .value("/proc/uptime")
            .map(UPTIME::matcher)
            .filter(Matcher::matches)
            .map(
                uptime -> Duration.ofMillis(Math.round(Double.parseDouble(uptime.group(1)) * 1000)))
            .orElse(lastRead);
    if (!read.equals(lastRead)) {
      lastRead = read;
      lastChangedAt = clock.monotonic();
    }
    return lastRead.plus(clock.monotonic().minus(lastChangedAt));
  }
}
