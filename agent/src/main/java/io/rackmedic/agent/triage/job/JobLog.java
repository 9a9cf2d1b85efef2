package io.rackmedic.agent.triage.job;

import io.rackmedic.agent.triage.job.JobPattern.Trait;
import io.rackmedic.agent.triage.paste.Keywords;
import io.rackmedic.agent.triage.paste.PastedLine;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the errors of a job's log in bounded memory, a line at a time. */
public final class JobLog {
  private static final Keywords<JobPattern> PATTERNS =
      new Keywords<>(JobPattern.ALL, pattern -> pattern.wording().keywords());
  private static final Pattern FRAME = Pattern.compile("File \"[^\"]++\", line \\d");
  private static final int LONGEST_TEXT = 500;
  private static final int MOST_PLACES_OF_A_FAULT = 2_000;

  /** Reading where a line is from costs most, and a storm of one message says nothing new. */
  private static final int MOST_LINES_OF_A_PATTERN = 50_000;

  private record Key(String pattern, Place place) {}

  private static final class Tally {
    long lines;
    int kept;
  }

  private final Map<Key, JobError> errors = new LinkedHashMap<>();
  private final Map<String, Tally> tallies = new HashMap<>();
  private final Set<Integer> failedRanks = new HashSet<>();
  private final Placement placement = new Placement();
  private String previous = "";
  private long openTracebacks;
  private boolean hasTraceback;
  private boolean recognised;
  private boolean passed;
  private boolean inTrouble;

  /** Whether the line is one that only a job writes. */
  public boolean take(long number, String line, @Nullable String hostOfBlock) {
    String before = previous;
    previous = line;
    for (JobPattern pattern : PATTERNS.in(line)) {
      if (pattern.wording().fits(line)
          && (pattern.fault() == null || !isMention(pattern, line, before))) {
        take(pattern, number, line, hostOfBlock);
        recognised |= !pattern.is(Trait.GENERIC);
        return !pattern.is(Trait.GENERIC);
      }
    }
    return false;
  }

  /** A traceback shows each line of code beneath its place, and further indented. */
  private static boolean isMention(JobPattern pattern, String line, String before) {
    Matcher frame = FRAME.matcher(before);
    return pattern.wording().isOnlyQuotedIn(line)
        || (frame.find() && line.startsWith("  ", frame.start()));
  }

  private void take(JobPattern pattern, long number, String line, @Nullable String hostOfBlock) {
    passed |= pattern.role() == Role.PASS;
    boolean isError = pattern.role() != Role.PASS && pattern.role() != Role.MARK;
    if (!followTracebacks(pattern) || (!isError && pattern.traits().isEmpty())) {
      return;
    }
    Tally tally = tallies.computeIfAbsent(pattern.id(), _ -> new Tally());
    if (++tally.lines > MOST_LINES_OF_A_PATTERN) {
      return;
    }
    PastedLine pasted = PastedLine.of(line, hostOfBlock);
    Place place = Place.of(line, pasted);
    placement.take(line, pasted, place);
    if (pattern.is(Trait.PORT_UP)) {
      portCameBack(place);
    }
    int most = pattern.fault() == null ? JobErrors.MOST_WITNESSES + 1 : MOST_PLACES_OF_A_FAULT;
    if (isError && tally.kept < most) {
      String text = Texts.clip(pasted.text(), LONGEST_TEXT);
      Place about = placeAbout(pattern, line, place);
      var error = new JobError(pattern, roleOf(pattern, place), null, number, text, about);
      tally.kept += errors.putIfAbsent(new Key(pattern.id(), about), error) == null ? 1 : 0;
      if (error.role().compareTo(Role.WARNING) < 0 && !pattern.is(Trait.GENERIC)) {
        inTrouble = true;
        Optional.ofNullable(place.rank()).ifPresent(failedRanks::add);
      }
    }
  }

  /** False for an exception that ended nothing: one that was only logged, or Python ignored. */
  private boolean followTracebacks(JobPattern pattern) {
    if (pattern.is(Trait.TRACEBACK)) {
      hasTraceback = true;
      openTracebacks++;
    } else if (pattern.is(Trait.IGNORED_TRACEBACK)) {
      openTracebacks--;
    } else if (pattern.is(Trait.EXCEPTION)) {
      boolean raised = openTracebacks > 0;
      openTracebacks = Math.max(0, openTracebacks - 1);
      return raised;
    }
    return true;
  }

  private static Place placeAbout(JobPattern pattern, String line, Place writer) {
    Place base = pattern.is(Trait.ELSEWHERE) ? Place.UNKNOWN : writer;
    return pattern
        .wording()
        .group("host", line)
        .map(host -> base.on(host, base.rank()))
        .orElse(base);
  }

  private Role roleOf(JobPattern pattern, Place place) {
    if (pattern.role() == Role.ENDING) {
      return inTrouble ? Role.NOTICE : Role.CAUSE;
    }
    // A program often raises a second exception while it handles an earlier error.
    boolean follows = place.rank() == null ? inTrouble : failedRanks.contains(place.rank());
    return pattern.is(Trait.EXCEPTION) && follows ? Role.WITNESS : pattern.role();
  }

  /** The job may have outlived the outage, so a definite error elsewhere now explains more. */
  private void portCameBack(Place place) {
    errors.replaceAll((_, error) ->
        error.pattern().is(Trait.PORT_DOWN)
                && Objects.equals(error.place().host(), place.host())
                && Objects.equals(error.place().port(), place.port())
            ? error.as(Role.CLUE)
            : error);
  }

  public boolean isRecognised() {
    return recognised;
  }

  /**
   * Empty if the text is no job's log.
   *
   * @param inSystemLog whether a traceback by itself is more likely a daemon's
   */
  public Optional<JobErrors> finish(boolean inSystemLog) {
    if (!recognised && (inSystemLog || !hasTraceback)) {
      return Optional.empty();
    }
    List<JobError> all = List.copyOf(errors.values());
    JobError cause = JobErrors.causeAmong(all).orElse(null);
    return Optional.of(
        new JobErrors(
            all.stream()
                .map(error ->
                    error.pattern().is(Trait.ELSEWHERE)
                        ? error
                        : error.at(placement.complete(error.place(), error.equals(cause))))
                .toList(),
            passed));
  }
}
