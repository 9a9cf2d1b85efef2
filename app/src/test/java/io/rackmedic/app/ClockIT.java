package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.api.HistoryEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real processes whose system clocks libfaketime steps. Their monotonic clocks stay true. */
@Tag("full")
class ClockIT extends ClusterTestBase {
  private static final Path LIBRARY =
      Path.of("/usr/lib", System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu")
          .resolve("faketime/libfaketimeMT.so.1");

  private void setClock(String machine, String offset) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("draft"), offset + "\n"),
        folder.resolve(machine + ".clock"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private List<Object> withClockOf(String machine) {
    return List.of(
        "env",
        "LD_PRELOAD=" + LIBRARY,
        "FAKETIME_TIMESTAMP_FILE=" + folder.resolve(machine + ".clock"),
        "FAKETIME_CACHE_DURATION=1",
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
        "FAKETIME_FORCE_MONOTONIC_FIX=0",
        "NO_FAKE_STAT=1",
        Program.RACKMEDIC);
  }

  @BeforeEach
  void useFakeClocks() throws IOException {
    Prerequisites.file(LIBRARY);
    setClock("collector", "+0");
    setClock("node", "+0");
    cluster.use(withClockOf("collector"), withClockOf("node"));
  }

  @Test
  void aHoldAndTheHistoryOutlastAStepAndAStartTwoYearsAhead() throws Exception {
    Program collector = cluster.startCollector("");
    cluster.startAgent("gpu01", tree("gpu01", 0, 1), Map.of());
    cluster.awaitUp("gpu01");
    cluster.client("hold", "gpu01", "--reason", "work", "--for", "7d").succeeded();
    Instant until = cluster.node("gpu01").hold().until();

    setClock("collector", "+730d");
    collector.awaitOutput("stepped 7(29|30)d.* forward");
    assertThat(cluster.node("gpu01").hold().until()).isEqualTo(until);
    collector.kill();
    collector = cluster.startCollector("");
    collector.awaitOutput("forward since the collector last ran");
    cluster.awaitUp("gpu01");
    collector.kill();

    setClock("collector", "+0");
    cluster.startCollector("").awaitOutput("back since the collector last ran");
    assertThat(cluster.node("gpu01").hold().until())
        .isBetween(until.minusSeconds(5), until.plusSeconds(5));
    assertThat(cluster.history("gpu01"))
        .extracting(HistoryEntry::type)
        .startsWith("enrolled", "held")
        .doesNotContain("released");
  }

  @Test
  void aNodeThatIsEightHoursAheadIsShownAndClosesNvmlUnderAHold() throws Exception {
    setClock("node", "+8h");
    HostTree tree = tree("gpu01", 1, 1);
    cluster.startCollector("silence: 9s");
    cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitMetrics(
        "rackmedic_finding{node=\"gpu01\",kind=\"clock-off\",device=\"clock\",severity=\"info\"}"
            + " 1");
    cluster.client("hold", "gpu01", "--reason", "work", "--for", "4h").succeeded();
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.node("gpu01").blindSpots())
                .anyMatch(spot -> spot.check().equals("nvml") && spot.reason().contains("hold")));
  }
}
