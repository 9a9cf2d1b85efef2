package io.rackmedic.app.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.replay.Recording;
import io.rackmedic.collector.replay.Replay;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayScope;
import io.rackmedic.collector.replay.TimeRange;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.RecordingReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replays simulated histories. {@code -Dseeds=N} plays more of them, and {@code -DfirstSeed=N}
 * others. {@code -DsaveRecordings=DIR} keeps each history's recording, and {@code -Drecordings=DIR}
 * replays those that were kept, which shows whether a change to the policy has changed a decision.
 * Run it with {@code -Dexcluded.tags=none}.
 */
@Tag("full")
class SimulatedReplayIT {
  private static final int SEEDS = Integer.getInteger("seeds", 30);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final String SAVE_TO = System.getProperty("saveRecordings");
  private static final String SAVED = System.getProperty("recordings");

  @TempDir private Path folder;

  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

  @BeforeEach
  void silenceLog() {
    Logger.getLogger("").setLevel(Level.OFF);
  }

  @AfterEach
  void restoreLog() {
    Logger.getLogger("").setLevel(Level.INFO);
  }

  @Test
  void unchangedSettingsDifferNowhereAndChangedOnesDo() throws IOException {
    List<Path> saved = SAVED == null ? List.of() : savedRecordings();
    if (SAVED == null) {
      playSeeds();
    } else {
      assertThat(saved).as("recordings in " + SAVED).isNotEmpty();
      saved.parallelStream().forEach(file -> check(file.getFileName().toString(), file));
    }
    System.out.println((SAVED == null ? SEEDS : saved.size()) + " histories: " + counts);
    assertThat(failures).isEmpty();
    if (Math.max(SEEDS, saved.size()) >= 30) {
      assertThat(counts)
          .as("the histories reach every kind of decision, and replays start in their middle")
          .containsKeys(
              "drain",
              "repair",
              "reboot",
              "test",
              "return",
              "quarantine",
              "page",
              "restarts",
              "snapshots while running",
              "followed again");
    }
  }

  private static List<Path> savedRecordings() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(SAVED))) {
      return files.filter(file -> file.toString().endsWith(".db")).sorted().toList();
    }
  }

  private void playSeeds() {
    var next = new AtomicInteger(FIRST_SEED);
    IntStream.range(0, Math.min(SEEDS, Runtime.getRuntime().availableProcessors()))
        .parallel()
        .forEach(_ -> {
          try {
            Path own = Files.createTempDirectory(folder, "store");
            try (var store = new Store(own)) {
              for (int seed = next.getAndIncrement();
                  seed < FIRST_SEED + SEEDS;
                  seed = next.getAndIncrement()) {
                play(seed, store);
                save(own.resolve(Database.FILE), seed);
                check("seed " + seed, own.resolve(Database.FILE));
              }
            }
          } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
          }
        });
  }

  private static void play(int seed, Store store) {
    World world = World.ofSeed(seed, store, List.of(Guard.values()));

    world.play(_ -> true);
    world.fleet.stop();
  }

  private static void save(Path database, int seed) throws IOException, SQLException {
    if (SAVE_TO != null) {
      Path file = Files.createDirectories(Path.of(SAVE_TO)).resolve("seed-" + seed + ".db");
      Files.deleteIfExists(file);
      try (Connection connection = Database.asItIs(database).getConnection();
          PreparedStatement copy = connection.prepareStatement("VACUUM INTO ?")) {
        copy.setString(1, file.toString());
        copy.execute();
      }
    }
  }

  private void check(String name, Path database) {
    try (var recording = new Recording(Database.asItIs(database))) {
      PolicySettings settings = recording.latestSettings();
      FleetConfig rules = FleetSettings.rules(settings);
      ReplayReport whole = Replay.run(recording, ReplayScope.ALL, rules, () -> {});
      requireSame(name, whole);
      whole.agreed().forEach(event -> count(event.act().word()));
      List<RecordingReader.Segment> segments = recording.segments();
      // A range cannot be found in a recording whose clock has gone back. docs/replay.md says so.
      List<Instant> starts = segments.stream().map(RecordingReader.Segment::takenAt).toList();
      int withRanges = starts.equals(starts.stream().sorted().toList()) ? segments.size() : 1;
      for (RecordingReader.Segment segment : segments.subList(1, withRanges)) {
        count(segment.number() == 0 ? "restarts" : "snapshots while running");
        // Only ten minutes, or a long history would be replayed dozens of times.
        Instant from = segment.takenAt();
        var range = new TimeRange(from, from.plus(Duration.ofMinutes(10)));
        ReplayReport part =
            Replay.run(recording, new ReplayScope(range, Set.of()), rules, () -> {});
        requireSame(name + " from " + from, part);
        if (!after(from, range.until(), part).equals(after(from, range.until(), whole))) {
          failures.add(
              name + " from " + from + ": the decisions are not those of the whole replay");
        }
      }
      requireDifferenceUnderObserve(name, recording, settings);
    }
  }

  private static List<ReplayReport.Event> after(Instant from, Instant until, ReplayReport report) {
    return report.agreed().stream()
        .filter(event -> event.at().isAfter(from) && !event.at().isAfter(until))
        .toList();
  }

  private void requireSame(String name, ReplayReport report) {
    report.differences().stream()
        .findFirst()
        .ifPresent(difference -> failures.add(name + ": " + difference));
    report.gaps().stream()
        .filter(gap -> gap.node() != null)
        .findFirst()
        .ifPresent(gap -> failures.add(name + ": " + gap));
    if (!report.changedSettings().isEmpty()) {
      failures.add(name + ": " + report.changedSettings());
    }
  }

  /** Under observe nothing is drained unasked, so a history with such a drain must differ. */
  private void requireDifferenceUnderObserve(
      String name, Recording recording, PolicySettings settings) {
    var values = new HashMap<>(settings.values());
    values.put("automation", "observe");
    values.remove("overrides");
    ReplayReport report =
        Replay.run(
            recording,
            ReplayScope.ALL,
            FleetSettings.rules(new PolicySettings(values, settings.files())),
            () -> {});
    boolean drainsOnlyOnOrders =
        recording.segments().stream()
            .allMatch(segment -> recording.forEachEntry(segment, entry -> !drainsUnasked(entry)));
    if (!drainsOnlyOnOrders && report.differences().isEmpty()) {
      failures.add(name + ": nothing differs under observe");
    }
    for (ReplayReport.Difference difference : report.differences()) {
      count(difference.followedAgainAt() == null ? "never followed again" : "followed again");
      if (difference.would().contains("error in the collector")) {
        failures.add(name + " under observe: " + difference);
      }
    }
  }

  private static boolean drainsUnasked(Entry entry) {
    return entry.decisions().stream().anyMatch(decision -> decision.act() == Decision.Act.DRAIN)
        && !(entry.input() instanceof RecordedInput.Ordered
            || entry.input() instanceof RecordedInput.Returned
            || entry.input() instanceof RecordedInput.Acknowledged);
  }

  private void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }
}
