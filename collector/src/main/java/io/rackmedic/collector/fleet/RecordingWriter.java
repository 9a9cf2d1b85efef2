package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.JsonLines;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.RecordingPart;
import io.rackmedic.core.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** Packs the recording into rows, and adds them to the commit that stores their decisions. */
final class RecordingWriter {
  /** Entries that decided nothing wait for another commit, but no longer than this. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  private static final int CHARACTERS_OF_A_PART = 256 * 1024;

  /**
   * A snapshot is spread over many commits, so that the fleet's thread never stands still for it.
   */
  private static final int NODES_OF_A_PART = 100;

  private final List<RecordingPart> packed = new ArrayList<>();
  private final List<String> lines = new ArrayList<>();
  private final Deque<Supplier<RecordingPart>> snapshotParts = new ArrayDeque<>();
  private PolicySettings settings;
  private boolean hasWrittenSettings;
  private boolean isUrgent;
  private int segment = -1;
  private int entryParts;
  private int characters;
  private Instant lastEntryAt = Instant.EPOCH;
  private Instant writtenAt = Instant.EPOCH;

  RecordingWriter(PolicySettings settings) {
    this.settings = settings;
  }

  /** For the segments that begin from now on. */
  void setSettings(PolicySettings other) {
    settings = other;
    hasWrittenSettings = false;
  }

  /** The states are immutable, so they can be written long after the moment that they are of. */
  void beginSegment(FleetSnapshot snapshot, List<NodeState> nodes) {
    packLines();
    Instant at = snapshot.at();
    if (!hasWrittenSettings) {
      hasWrittenSettings = true;
      packed.add(
          new RecordingPart(
              RecordingPart.Kind.SETTINGS,
              segment + 1,
              0,
              1,
              at,
              JsonLines.pack(List.of(Json.write(settings)))));
    }
    int number = ++segment;
    int parts = 1 + Math.ceilDiv(nodes.size(), NODES_OF_A_PART);
    entryParts = 0;
    packed.add(
        new RecordingPart(
            RecordingPart.Kind.SNAPSHOT,
            number,
            0,
            parts,
            at,
            JsonLines.pack(List.of(Json.write(snapshot)))));
    for (int part = 1; part < parts; part++) {
      int index = part;
      List<NodeState> some =
          nodes.subList(
              (part - 1) * NODES_OF_A_PART, Math.min(nodes.size(), part * NODES_OF_A_PART));
      snapshotParts.add(() ->
          new RecordingPart(
              RecordingPart.Kind.SNAPSHOT,
              number,
              index,
              parts,
              at,
              JsonLines.pack(some.stream().map(NodeSnapshots::of).map(Json::write).toList())));
    }
  }

  /** Returns how many characters it has taken. */
  int add(Entry entry) {
    String line = Json.write(entry);
    lines.add(line);
    characters += line.length();
    lastEntryAt = entry.at();
    isUrgent |= !entry.decisions().isEmpty();
    if (characters >= CHARACTERS_OF_A_PART) {
      packLines();
    }
    return line.length();
  }

  /** The next commit takes all that there is, even if it has nothing else to store. */
  void hurry() {
    isUrgent = true;
  }

  boolean isOverdue(Instant now) {
    return Duration.between(writtenAt, now).abs().compareTo(LONGEST_WAIT) >= 0;
  }

  /** Call it each second. */
  void packSomeOfSnapshot() {
    if (!snapshotParts.isEmpty()) {
      packed.add(snapshotParts.remove().get());
    }
  }

  void packAllOfSnapshot() {
    while (!snapshotParts.isEmpty()) {
      packSomeOfSnapshot();
    }
  }

  void writeTo(Batch batch, Instant now) {
    if ((isUrgent || !packed.isEmpty() || !batch.isEmpty())
        && !(lines.isEmpty() && packed.isEmpty())) {
      packLines();
      packed.forEach(batch::add);
      packed.clear();
      writtenAt = now;
    }
    isUrgent = false;
  }

  /** Gives up what has not been stored, which may include the settings. */
  void discard() {
    packed.clear();
    lines.clear();
    snapshotParts.clear();
    characters = 0;
    hasWrittenSettings = false;
  }

  private void packLines() {
    if (!lines.isEmpty()) {
      packed.add(
          new RecordingPart(
              RecordingPart.Kind.ENTRIES,
              segment,
              entryParts++,
              0,
              lastEntryAt,
              JsonLines.pack(lines)));
      lines.clear();
      characters = 0;
    }
  }
}
