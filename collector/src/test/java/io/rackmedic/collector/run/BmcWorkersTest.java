package io.rackmedic.collector.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.clock.ManualClock;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Election;
import io.rackmedic.collector.store.Lease;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BmcWorkersTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);

  @Test
  void aLeaderThatWasPausedLearnsFromTheDatabaseThatItIsReplaced(@TempDir Path folder) {
    DataSource database = Database.open(folder.resolve(Database.FILE));
    try (var first = new Election(database, "first", clock);
        var second = new Election(database, "second", clock);
        var workers = new BmcWorkers()) {
      Lease lease = first.stand().orElseThrow();
      PowerControl.Leadership leadership = workers.control(Map.of(), lease).leadership();
      assertThat(leadership.ask()).isEqualTo(PowerControl.Standing.LEADS);

      assertThat(second.stand()).isEmpty();
      clock.advance(Election.LAPSE);
      Lease taken = second.stand().orElseThrow();

      assertThat(leadership.ask()).isEqualTo(PowerControl.Standing.REPLACED);
      List.of(lease, taken).forEach(Lease::release);
    }
  }
}
