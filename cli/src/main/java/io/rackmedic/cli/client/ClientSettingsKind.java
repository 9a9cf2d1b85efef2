package io.rackmedic.cli.client;

import io.rackmedic.cli.spi.SettingsKind;
import io.rackmedic.runtime.settings.SettingsCheck;
import java.nio.file.Path;
import java.util.List;

/** The client's settings file. */
public final class ClientSettingsKind implements SettingsKind {
  @Override
  public String name() {
    return "client";
  }

  @Override
  public List<String> mistakesIn(Path file) {
    return SettingsCheck.mistakesIn(file, ApiClient.SETTINGS, _ -> {});
  }
}
