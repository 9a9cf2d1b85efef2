package io.rackmedic.cli.spi;

import java.nio.file.Path;
import java.util.List;

/**
 * A program whose settings file {@code config check} knows. Each module lists its own as services.
 */
public interface SettingsKind {
  /** As in {@code agent}, whose usual file is {@code /etc/rackmedic/agent.yaml}. */
  String name();

  List<String> mistakesIn(Path file);
}
