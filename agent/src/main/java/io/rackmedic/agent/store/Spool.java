package io.rackmedic.agent.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.AgentMessage.Numbered;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events that the collector has not acknowledged: a header line, then one JSON line each. If
 * the disk fails they are kept in memory, and written again when it recovers.
 */
public final class Spool {
  public static final String FILE = "spool.jsonl";
  static final int MAX_EVENTS = 5000;
  private static final int MAX_CHARACTERS = 3_000_000;
  private static final int FORMAT = 1;
  // Each run numbers from a block of its own, so a number that was sent and never saved is not
  // reused.
  private static final long NUMBERS_PER_RUN = 1_000_000_000L;
  private static final Logger LOG = Logger.getLogger(Spool.class.getName());

  private record Header(int format, String id, long run) {}

  private record Entry(Numbered event, int characters) {}

  private final Storage storage;
  private final NavigableMap<Long, Entry> pending = new TreeMap<>();
  private Header header;
  private long nextSequence;

  /** The number after which no event of this run has been sent. */
  private long unsentAfter;

  private long characters;
  private long charactersOnDisk;
  private boolean diskIsBehind;

  public Spool(Storage storage, Instant now) {
    this.storage = storage;
    List<String> lines = read(storage);
    Header found = lines.isEmpty() ? null : parse(lines.getFirst(), Header.class);
    if (found != null && found.format() > FORMAT) {
      throw new BadInputException(
          FILE + " was written by a newer version of Rackmedic. Upgrade this installation.");
    }
    header =
        found == null
            ? new Header(FORMAT, UUID.randomUUID().toString(), 0)
            : new Header(FORMAT, found.id(), found.run() + 1);
    int damaged = 0;
    for (String line : lines.stream().skip(1).toList()) {
      if (parse(line, AgentMessage.class) instanceof Numbered event) {
        keep(event, line.length());
      } else {
        damaged++;
      }
    }
    nextSequence =
        Math.max(header.run() * NUMBERS_PER_RUN, pending.isEmpty() ? 0 : pending.lastKey()) + 1;
    unsentAfter = nextSequence - 1;
    rewrite();
    if (diskIsBehind) {
      // This run is not on record, so the next would number from the same block.
      header = new Header(FORMAT, UUID.randomUUID().toString(), header.run());
    }
    if (damaged > 0) {
      append(List.of(new Event.Gap(damaged)), now);
    }
  }

  /** A last line with no newline was cut short by a crash, before it could be sent. */
  private static List<String> read(Storage storage) {
    try {
      String text = storage.read(FILE).orElse("");
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot read " + FILE + " in the data folder: " + Texts.reason(e) + ".", e);
    }
  }

  private static <T> @Nullable T parse(String line, Class<T> type) {
    try {
      return Json.read(line, type);
    } catch (MalformedException e) {
      return null;
    }
  }

  public String id() {
    return header.id();
  }

  public void append(List<Event> events, Instant at) {
    if (events.isEmpty()) {
      return;
    }
    var lines = new StringBuilder();
    for (Event event : events) {
      var numbered = new Numbered(nextSequence++, at, event);
      String line = Json.write(numbered);
      keep(numbered, line.length());
      lines.append(line).append('\n');
    }
    if (pending.size() > MAX_EVENTS || characters > MAX_CHARACTERS) {
      dropOldest();
      rewrite();
    } else if (diskIsBehind) {
      rewrite();
    } else {
      try {
        storage.append(FILE, lines.toString());
        charactersOnDisk += lines.length();
      } catch (IOException e) {
        fallBehind(e);
      }
    }
  }

  public void sent(long sequence) {
    unsentAfter = Math.max(unsentAfter, sequence);
  }

  /**
   * The collector has taken events up to this number. If this run has not sent them, the folder is
   * an earlier copy, and what is new moves on to numbers that the collector would not pass over.
   */
  public void continueAfter(long taken) {
    if (taken <= unsentAfter) {
      return;
    }
    List<Entry> unsent = List.copyOf(pending.tailMap(unsentAfter, false).values());
    unsent.forEach(entry -> forget(entry.event().sequence()));
    header = new Header(FORMAT, header.id(), taken / NUMBERS_PER_RUN + 1);
    unsentAfter = header.run() * NUMBERS_PER_RUN;
    nextSequence = unsentAfter + 1;
    for (Entry entry : unsent) {
      Numbered old = entry.event();
      keep(new Numbered(nextSequence++, old.at(), old.event()), entry.characters());
    }
    rewrite();
  }

  /** The oldest event after this sequence number. */
  public Optional<Numbered> after(long sequence) {
    return Optional.ofNullable(pending.higherEntry(sequence))
        .map(entry -> entry.getValue().event());
  }

  /** The file is only trimmed now and then: the collector passes over an event that it has. */
  public void acknowledge(long sequence) {
    List.copyOf(pending.headMap(sequence, true).keySet()).forEach(this::forget);
    if (charactersOnDisk > 2 * characters + 64 * 1024) {
      rewrite();
    }
  }

  /** Under another name, the collector would take the events that it has for new ones. */
  public void trim() {
    rewrite();
  }

  /**
   * Makes a tenth of the room free. Results are few and hold what a repair did, so they go last.
   */
  private void dropOldest() {
    long lost = 0;
    Numbered last = null;
    List<Numbered> inOrder =
        pending.values().stream()
            .map(Entry::event)
            .sorted(Comparator.comparing(event -> event.event() instanceof Event.Result))
            .toList();
    for (Numbered event : inOrder) {
      if (pending.size() < MAX_EVENTS * 0.9 && characters < MAX_CHARACTERS * 0.9) {
        break;
      }
      lost += event.event() instanceof Event.Gap(long earlier) ? earlier : 1;
      forget(event.sequence());
      last = event;
    }
    var gap = new Numbered(requireNonNull(last).sequence(), last.at(), new Event.Gap(lost));
    keep(gap, Json.write(gap).length());
  }

  private void keep(Numbered event, int size) {
    forget(event.sequence());
    pending.put(event.sequence(), new Entry(event, size));
    characters += size;
  }

  private void forget(long sequence) {
    Entry entry = pending.remove(sequence);
    characters -= entry == null ? 0 : entry.characters();
  }

  private void rewrite() {
    String text =
        Stream.concat(Stream.of(header), pending.values().stream().map(Entry::event))
            .map(Json::write)
            .collect(joining("\n", "", "\n"));
    try {
      storage.write(FILE, text);
      charactersOnDisk = text.length();
      diskIsBehind = false;
    } catch (IOException e) {
      fallBehind(e);
    }
  }

  private void fallBehind(IOException error) {
    if (!diskIsBehind) {
      LOG.warning(
          "Cannot write " + FILE + ", so events are kept in memory only: " + Texts.reason(error));
    }
    diskIsBehind = true;
  }
}
