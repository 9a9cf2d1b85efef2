package io.rackmedic.collector.fleet;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a started collector with an empty database. */
abstract class FleetTestBase {
  FleetHarness rig;

  @BeforeEach
  void startRig(@TempDir Path folder) {
    rig = new FleetHarness(folder).start();
  }

  @AfterEach
  void stopRig() {
    rig.close();
  }
}
