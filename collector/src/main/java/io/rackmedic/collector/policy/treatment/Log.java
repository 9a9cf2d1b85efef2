package io.rackmedic.collector.policy.treatment;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/** What has happened in a treatment: in words for people, and the repairs that have run. */
public record Log(List<Entry> entries, List<ActionType> repairsRun) implements TreatmentState.Part {
  static final Log EMPTY = new Log(List.of(), List.of());
  private static final int MAX_ENTRIES = 30;

  /** One thing that has happened. */
  public record Entry(Instant at, String text) {}

  public Log adding(Instant now, String text) {
    Stream<Entry> kept = entries.stream().skip(Math.max(0, entries.size() + 1 - MAX_ENTRIES));
    var entry = new Entry(now.truncatedTo(ChronoUnit.SECONDS), Texts.clip(text, 500));
    return new Log(Stream.concat(kept, Stream.of(entry)).toList(), repairsRun);
  }

  public Log adding(ActionType repair) {
    return new Log(
        entries, Stream.concat(repairsRun.stream(), Stream.of(repair)).distinct().toList());
  }

  public String last() {
    return entries.getLast().text();
  }

  public List<String> lines() {
    return entries.stream().map(entry -> entry.at() + " " + entry.text()).toList();
  }
}
