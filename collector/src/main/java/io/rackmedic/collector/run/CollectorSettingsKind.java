package io.rackmedic.collector.run;

import io.rackmedic.cli.spi.SettingsKind;
import io.rackmedic.runtime.settings.SettingsCheck;
import java.nio.file.Path;
import java.util.List;

/** The collector's settings file. */
public final class CollectorSettingsKind implements SettingsKind {
  @Override
  public String name() {
    return "collector";
  }

  @Override
  public List<String> mistakesIn(Path file) {
    return SettingsCheck.mistakesIn(
        file, CollectorSettings.ALL, settings -> CollectorSettings.config(settings, false));
  }
}
