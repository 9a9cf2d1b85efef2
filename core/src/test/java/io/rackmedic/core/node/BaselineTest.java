package io.rackmedic.core.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BaselineTest {
  private static final KnownHost HOST =
      new KnownHost(
          Map.of("SERIAL", new KnownHost.KnownDrive("model", "0000:e0:00.0", null)),
          Map.of("/home", new KnownHost.KnownMount("nas1", true)),
          Set.of("slurmd"));

  /** All that a release without the host's part reads and writes. */
  record Older(
      long generation,
      Set<String> gpus,
      Map<String, Baseline.KnownPort> ports,
      Set<String> modules,
      Map<String, Integer> most) {}

  @Test
  void anOlderCollectorKeepsTheCountsAndCostsTheAgentNothing() throws Exception {
    Map<String, Integer> most = Map.of(Baseline.Count.MEMORY_MIB.keyFor("memory"), 2_000_000);
    Baseline ours = new Baseline(3, Set.of(), Map.of(), Set.of(), most).withHost(HOST);

    Baseline theirs =
        Json.read(Json.write(Json.read(Json.write(ours), Older.class)), Baseline.class);

    assertThat(theirs.most()).isEqualTo(most);
    assertThat(theirs.merge(ours)).isEqualTo(ours);
    assertThat(ours.merge(theirs)).as("nor does an older agent cost the collector").isEqualTo(ours);
    assertThat(Json.read(Json.write(ours), Baseline.class)).isEqualTo(ours);
  }

  @Test
  void withNothingToKnowItIsWrittenAsBefore() {
    assertThat(Json.write(Baseline.EMPTY.merge(Baseline.EMPTY))).doesNotContain("host");
  }

  @Test
  void acceptingOneFaultKeepsTheRest() {
    var gone = new Finding("daemon-down", Severity.DEGRADED, "slurmd", null, "", "", "job-daemons");
    assertThat(Baseline.EMPTY.withHost(HOST).accepting(List.of(gone)).host())
        .isEqualTo(new KnownHost(HOST.drives(), HOST.mounts(), Set.of()));
  }
}
