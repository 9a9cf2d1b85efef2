package io.rackmedic.collector.fleet;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a started collector with an empty database. */
abstract class FleetTestBase {
  FleetHarness harness;

  @BeforeEach
  void startHarness(@TempDir Path folder) {
    harness = new FleetHarness(folder).start();
  }

  @AfterEach
  void stopHarness() {
    harness.close();
  }
}
