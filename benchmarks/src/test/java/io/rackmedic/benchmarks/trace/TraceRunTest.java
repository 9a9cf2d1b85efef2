package io.rackmedic.benchmarks.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A small trace, written by a model, on eight nodes. */
class TraceRunTest {
  @TempDir Path folder;

  private final List<String> events = new ArrayList<>();

  private void event(String node, double day, String type, String part, String description) {
    events.add(
        Json.write(
            Map.of(
                "node_id",
                node,
                "event_time",
                day,
                "event_type",
                type,
                "fault_type",
                Map.of("Level", "Any", "Class", part, "Desc", description))));
  }

  private void fault(String node, double start, double end, String part, String description) {
    event(node, start, "fault_start", part, description);
    event(node, end, "fault_end", part, description);
  }

  private FaultTrace trace() throws IOException {
    return FaultTrace.read(Files.writeString(folder.resolve("trace.json"), events.toString()));
  }

  private TraceTally play(String settings) throws IOException {
    return play(settings, SymptomTable.load());
  }

  private TraceTally play(String settings, SymptomTable table) throws IOException {
    FleetConfig rules =
        TraceBenchmark.rules(Files.writeString(folder.resolve("collector.yaml"), settings));
    return new TraceRun(rules, 8, Duration.ofDays(1), _ -> {}).play(trace(), table);
  }

  @Test
  void eachFaultEndsOutOfServiceOrInATicketOrIsMissed() throws IOException {
    fault("a", 1, 1.01, "GPU", "GPU Lost");
    fault("b", 2, 2.5, "GPU", "GPU Temperature High");
    fault("c", 3, 3.5, "Chassis", "Not in the table");
    fault("d", 4, 4.5, "Unknown Error", "Unknown Error");

    TraceTally tally = play(TraceBenchmark.UNATTENDED);

    assertThat(tally.named())
        .extracting(PlayedFault::outcome)
        .containsExactly(
            PlayedFault.Outcome.OUT_OF_SERVICE,
            PlayedFault.Outcome.TICKET,
            PlayedFault.Outcome.MISSED);
    assertThat(TraceReport.of(tally)).contains("2 of 3 (66.7%)");
    assertThat(tally.soundNodesDrained).isEmpty();
    assertThat(tally.neverReturned).isEmpty();
    assertThat(tally.pages).as("a reboot cures a short fault").isZero();
  }

  @Tag("full")
  @Test
  void aNodeWaitsAtTheLimitUntilTheOneThatIsOutIsAcknowledged() throws IOException {
    fault("a", 1.5, 5, "GPU", "GPU Lost");
    fault("b", 1.75, 5, "NIC", "NIC Lost");

    TraceTally tally = play("{automation: auto, treatments: {reboots: true, mostOut: 1}}");

    assertThat(tally.daysAtLimit).containsExactly(1L, 2L);
    assertThat(tally.faults.getLast().timeUntilOut().orElseThrow())
        .isBetween(Duration.ofHours(18), Duration.ofHours(19));
    assertThat(tally.greatestDemand).isEqualTo(2);
    assertThat(tally.waitedAtLimit.toHours()).isBetween(17L, 18L);
    assertThat(tally.neverReturned).isEmpty();
  }

  @Tag("full")
  @Test
  void aDrainOfASoundNodeIsCounted() throws IOException {
    fault("a", 1, 2, "Unknown Error", "Unknown Error");
    Files.writeString(folder.resolve("wrong.yaml"), "gpu: {count: 16}");

    TraceTally tally =
        play(
            "{automation: auto, profiles: [{file: wrong.yaml, nodes: n2}], ladders: {unfit: {for:"
                + " [profile-unmet], steps: [], untilCleared: true}}}");

    assertThat(tally.soundNodesDrained).isNotEmpty().allMatch(drain -> drain.startsWith("n2 "));
  }

  @Tag("full")
  @Test
  void aFaultWithNoNameCanBePlayedAsOneThatIsFound() throws IOException {
    fault("a", 1, 1.2, "Unknown Error", "Unknown Error");
    TraceTally tally = play(TraceBenchmark.UNATTENDED, SymptomTable.load().withUnnamedFound());
    assertThat(tally.named()).isEmpty();
    assertThat(tally.faults.getFirst().outcome()).isEqualTo(PlayedFault.Outcome.OUT_OF_SERVICE);
    assertThat(tally.greatestDemand).isOne();
  }

  @Tag("full")
  @Test
  void anEntryInTheBmcsLogIsFoundAfterAnEarlierOneAndABoot() throws IOException {
    fault("a", 1, 1.2, "RAID Card", "Bus Correctable error");
    fault("a", 2, 2.2, "Riser Card", "RiserCard Fault");
    assertThat(play(TraceBenchmark.UNATTENDED).faults.getLast().wasFound()).isTrue();
  }

  @Test
  void anEndWithNoStartIsRefused() {
    event("a", 2, "fault_end", "GPU", "GPU Lost");

    assertThatThrownBy(this::trace)
        .isInstanceOf(BadInputException.class)
        .hasMessageEndingWith("'GPU: GPU Lost' ends on day 2.0, but had not begun.");
  }
}
