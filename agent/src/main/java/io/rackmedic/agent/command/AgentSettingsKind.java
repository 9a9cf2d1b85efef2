package io.rackmedic.agent.command;

import io.rackmedic.cli.spi.SettingsKind;
import io.rackmedic.runtime.settings.SettingsCheck;
import java.nio.file.Path;
import java.util.List;

/** The agent's settings file. */
public final class AgentSettingsKind implements SettingsKind {
  @Override
  public String name() {
    return "agent";
  }

  @Override
  public List<String> mistakesIn(Path file) {
    return SettingsCheck.mistakesIn(file, AgentSettings.ALL, AgentSettings::config);
  }
}
