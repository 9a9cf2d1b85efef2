package io.rackmedic.collector.replay;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.JsonLines;
import io.rackmedic.collector.recording.NodeSnapshot;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.store.RecordingPart;
import io.rackmedic.collector.store.RecordingReader;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** The recording in a database, unpacked as it is read. */
public final class Recording implements AutoCloseable {
  private final RecordingReader reader;

  public Recording(DataSource source) {
    this.reader = new RecordingReader(source);
  }

  /** Oldest first. */
  public List<RecordingReader.Segment> segments() {
    return reader.segments();
  }

  /** Those of the collector that recorded last. */
  public PolicySettings latestSettings() {
    List<RecordingReader.Segment> segments = segments();
    if (segments.isEmpty()) {
      throw isEmpty();
    }
    return settings(segments.getLast());
  }

  static BadInputException isEmpty() {
    return new BadInputException(
        "There is no recording to replay. Earlier releases made none; a collector of this release"
            + " records from its first start.");
  }

  PolicySettings settings(RecordingReader.Segment segment) {
    return unpack(reader.settings(segment), PolicySettings.class).getFirst();
  }

  FleetSnapshot fleet(RecordingReader.Segment segment) {
    return unpack(reader.snapshot(segment, 0), FleetSnapshot.class).getFirst();
  }

  List<NodeState> nodes(RecordingReader.Segment segment) {
    return IntStream.range(1, segment.parts())
        .boxed()
        .flatMap(part -> unpack(reader.snapshot(segment, part), NodeSnapshot.class).stream())
        .map(Recording::restore)
        .toList();
  }

  /**
   * Hands over a segment's entries for as long as the taker says so. Returns whether it took them
   * all.
   */
  public boolean forEachEntry(RecordingReader.Segment segment, Predicate<Entry> taker) {
    List<RecordingPart> parts = reader.entries(segment, 0);
    while (!parts.isEmpty()) {
      for (RecordingPart part : parts) {
        for (Entry entry : unpack(Optional.of(part.content()), Entry.class)) {
          if (!taker.test(entry)) {
            return false;
          }
        }
      }
      parts = reader.entries(segment, parts.getLast().part() + 1);
    }
    return true;
  }

  static NodeState restore(NodeSnapshot node) {
    try {
      return NodeSnapshots.restore(node);
    } catch (MalformedException e) {
      throw isDamaged(e);
    }
  }

  private static <T> List<T> unpack(Optional<byte[]> content, Class<T> type) {
    try {
      return JsonLines.unpack(
          content.orElseThrow(() ->
              new StoreException(
                  "a part of the recording is missing, or was pruned during the replay", null)),
          type);
    } catch (MalformedException e) {
      throw isDamaged(e);
    }
  }

  private static BadInputException isDamaged(MalformedException cause) {
    return new BadInputException(
        "The recording is damaged, or was made by a newer Rackmedic: "
            + cause.getMessage()
            + ". A later --since may avoid that part.",
        cause);
  }

  @Override
  public void close() {
    reader.close();
  }
}
