package io.rackmedic.app;

import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sets up a collector that runs in the test's own process. */
public final class LocalCollector {
  private LocalCollector() {}

  /** It listens on free ports of the loopback. Without a file it has the usual settings. */
  public static CollectorConfig config(
      Path data, @Nullable Path settingsFile, boolean resetAdminToken) {
    return CollectorSettings.config(
        Settings.gather(
            CollectorSettings.ALL,
            settingsFile,
            Map.of(),
            Map.of(
                "--data",
                data.toString(),
                "--listen",
                "127.0.0.1:0",
                "--agent-listen",
                "127.0.0.1:0")),
        resetAdminToken);
  }
}
