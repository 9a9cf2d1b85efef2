package io.rackmedic.collector.replay;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.store.RecordingReader;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One replay: it goes through the recording's segments, and reports. It only reads. */
public final class Replay {
  /** An idle collector writes once a minute, so a shorter gap may be none. */
  private static final Duration LEAST_GAP = Duration.ofMinutes(2);

  private static final int LONGEST_SETTING_SHOWN = 200;

  private final Recording recording;
  private final TimeRange range;
  private final FleetConfig rules;
  private final Runnable checkpoint;
  private final ReportBuilder report;
  private final Comparison comparison;
  private final Set<ReplayReport.ChangedSetting> changedSettings = new LinkedHashSet<>();
  private final Set<String> unseen;
  private final Set<RecordingReader.Segment> compared = new HashSet<>();
  private @Nullable ReplayedFleet fleet;
  private @Nullable Instant firstAt;
  private @Nullable Instant lastAt;
  private int mostNodes;
  private Instant readUpTo = Instant.EPOCH;

  private Replay(Recording recording, ReplayScope scope, FleetConfig rules, Runnable checkpoint) {
    this.recording = recording;
    this.range = scope.range();
    this.unseen = new TreeSet<>(scope.nodes());
    this.rules = rules;
    this.checkpoint = checkpoint;
    this.report = new ReportBuilder(scope);
    this.comparison = new Comparison(report);
  }

  /**
   * Replays a range under these rules.
   *
   * @param checkpoint is run often, and throws to end the replay
   */
  public static ReplayReport run(
      Recording recording, ReplayScope scope, FleetConfig rules, Runnable checkpoint) {
    return new Replay(recording, scope, rules, checkpoint).run();
  }

  private ReplayReport run() {
    List<RecordingReader.Segment> segments = recording.segments();
    if (segments.isEmpty()) {
      throw Recording.isEmpty();
    }
    int next = firstNeeded(segments);
    while (next < segments.size() && play(segments.get(next))) {
      next++;
    }
    if (fleet == null || firstAt == null || lastAt == null) {
      throw nothingInRange(segments);
    }
    if (!unseen.isEmpty()) {
      throw new BadInputException(
          "The recording of that range has no node called "
              + Texts.clip(Hostlist.compress(unseen), 200)
              + ".");
    }
    fleet.settle();
    return report.build(
        firstAt,
        lastAt,
        mostNodes,
        List.copyOf(changedSettings),
        !rules.policy().healing().unattended().contains(ActionType.REBOOT));
  }

  /** The last whole snapshot from before the range, or else the first of all. */
  private int firstNeeded(List<RecordingReader.Segment> segments) {
    return IntStream.range(0, segments.size())
        .filter(index ->
            segments.get(index).isWhole() && !segments.get(index).takenAt().isAfter(range.since()))
        .max()
        .orElse(0);
  }

  /** Returns whether the range goes on after it. */
  private boolean play(RecordingReader.Segment segment) {
    if (segment.takenAt().isAfter(range.until())) {
      return false;
    }
    if (fleet == null && !segment.isWhole()) {
      return true;
    }
    FleetSnapshot snapshot = recording.fleet(segment);
    if (fleet == null || !snapshot.continues() || !fleet.isFollowedBy(segment)) {
      if (!segment.isWhole()) {
        return true;
      }
      if (fleet != null) {
        fleet.settle();
        if (Duration.between(readUpTo, snapshot.at()).compareTo(LEAST_GAP) > 0) {
          report.gap(
              readUpTo,
              snapshot.at(),
              "nothing was recorded; the collector was down, or could not write");
        }
      }
      List<NodeState> nodes = recording.nodes(segment);
      nodes.forEach(node -> unseen.remove(node.name()));
      fleet = new ReplayedFleet(rules, segment, snapshot, nodes, comparison);
    }
    ReplayedFleet current = fleet;
    current.enter(segment);
    reach(snapshot.at(), snapshot.at(), segment);
    return recording.forEachEntry(
        segment,
        entry -> {
          checkpoint.run();
          Instant begins =
              entry.input() instanceof RecordedInput.IdleTicks ticks ? ticks.first() : entry.at();
          if (begins.isAfter(range.until())) {
            return false;
          }
          if (entry.node() != null) {
            unseen.remove(entry.node());
          }
          current.take(entry);
          reach(begins, entry.at(), segment);
          return true;
        });
  }

  private void reach(Instant begins, Instant ends, RecordingReader.Segment segment) {
    boolean wasRecording = !readUpTo.plus(LEAST_GAP).isBefore(begins);
    readUpTo = ends;
    if (!ends.isBefore(range.since())) {
      mostNodes = Math.max(mostNodes, requireNonNull(fleet).size());
      if (firstAt == null) {
        firstAt = wasRecording || begins.isBefore(range.since()) ? range.since() : begins;
      }
      lastAt = ends.isAfter(range.until()) ? range.until() : ends;
      if (compared.add(segment)) {
        compare(recording.settings(segment), rules.written());
      }
    }
  }

  private void compare(PolicySettings recorded, PolicySettings replayed) {
    var keys = new TreeSet<>(recorded.values().keySet());
    keys.addAll(replayed.values().keySet());
    keys.stream()
        .filter(key -> !Objects.equals(recorded.values().get(key), replayed.values().get(key)))
        .forEach(key ->
            changedSettings.add(
                new ReplayReport.ChangedSetting(
                    key, shown(recorded.values().get(key)), shown(replayed.values().get(key)))));
    new TreeMap<>(replayed.files())
        .forEach((path, text) -> {
          if (!recorded.files().getOrDefault(path, text).equals(text)) {
            changedSettings.add(
                new ReplayReport.ChangedSetting(path, "an earlier text", "another text"));
          }
        });
  }

  private static @Nullable String shown(@Nullable String value) {
    return value == null ? null : Texts.clip(value, LONGEST_SETTING_SHOWN);
  }

  private BadInputException nothingInRange(List<RecordingReader.Segment> segments) {
    Instant begins = segments.getFirst().takenAt();
    String why;
    if (begins.isAfter(range.until())) {
      why = "The recording begins at " + inSeconds(begins) + ".";
    } else if (fleet == null) {
      why =
          "The collector has not written a whole snapshot yet, which takes a second for each 100"
              + " nodes.";
    } else {
      why =
          "The recording begins at "
              + inSeconds(begins)
              + ", and its last entry before that range is from "
              + inSeconds(readUpTo)
              + ".";
    }
    return new BadInputException(
        "Nothing was recorded "
            + (range.until().equals(Instant.MAX)
                ? "since " + inSeconds(range.since())
                : "from " + inSeconds(range.since()) + " to " + inSeconds(range.until()))
            + ". "
            + why);
  }

  private static Instant inSeconds(Instant moment) {
    return moment.truncatedTo(ChronoUnit.SECONDS);
  }
}
