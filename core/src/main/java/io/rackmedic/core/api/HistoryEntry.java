package io.rackmedic.core.api;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry in a node's history.
 *
 * @param type a {@link Type}'s word, or one that only a newer collector knows
 * @param jobs for a fault, the jobs or pods that were on the node
 * @param seconds for a return or a quarantine, how long the ladder had kept the node out of service
 */
public record HistoryEntry(
    String node,
    Instant at,
    String type,
    String summary,
    @Nullable Finding finding,
    @Nullable Repair repair,
    @Nullable TestResult test,
    List<String> jobs,
    @Nullable Long seconds) {
  /** In place of a node's name, for what concerns the whole fleet. */
  public static final String FLEET = "*";

  /** What an entry is about. */
  public enum Type implements Word {
    ENROLLED,
    REVOKED,
    REBOOTED,
    FINDING_RAISED,
    FINDING_CLEARED,
    EVENTS_LOST,
    REPAIR_ORDERED,
    REPAIR_ENDED,
    LATE_RESULT,
    APPROVED,
    HELD,
    RELEASED,
    ACCEPTED,
    TEST_STARTED,
    TEST_ENDED,
    FLAPPED,
    AWAY,
    PROPOSED,
    DRAINING,
    TREATMENT,
    PROBATION,
    QUARANTINED,
    RETURNED,
    REJECTED,
    ORDERED,
    PART_MOVED,
    INCIDENT_JOINED,
    INCIDENT_OVER,
    FORGOTTEN,
    STOPPED,
    RESUMED,
    TOKEN_CREATED,
    TOKEN_REVOKED,
    ACKNOWLEDGED,
    CLOCK,
    MISNAMED,
    ROLLOUT,
    TICKET,
    PART_REPLACED,
    SETTINGS
  }

  public static HistoryEntry note(String node, Instant at, Type type, String summary) {
    return new HistoryEntry(node, at, type.word(), summary, null, null, null, List.of(), null);
  }

  /** The kinds in a list with commas. Each is a type's word, or a finding's kind. */
  public static Set<String> kinds(String typed) {
    List<String> known =
        Stream.<Word>concat(Stream.of(Type.values()), Stream.of(FindingKind.values()))
            .map(Word::word)
            .toList();
    List<String> kinds = Texts.words(typed.replace(',', ' '));
    for (String kind : kinds.isEmpty() ? List.of("") : kinds) {
      if (!known.contains(kind)) {
        throw new BadInputException(
            "'"
                + Texts.clip(kind, 60)
                + "' is neither a type of entry nor a kind of finding. "
                + Spelling.hint(kind, known));
      }
    }
    return Set.copyOf(kinds);
  }

  public boolean isOfAKindIn(Set<String> kinds) {
    return kinds.contains(type) || (finding != null && kinds.contains(finding.kind()));
  }

  public HistoryEntry after(Duration taken) {
    return new HistoryEntry(
        node, at, type, summary, finding, repair, test, jobs, taken.toSeconds());
  }

  public HistoryEntry during(List<String> running) {
    return new HistoryEntry(node, at, type, summary, finding, repair, test, running, seconds);
  }

  public HistoryEntry about(Finding subject) {
    return new HistoryEntry(node, at, type, summary, subject, repair, test, jobs, seconds);
  }

  public HistoryEntry about(Repair subject) {
    return new HistoryEntry(node, at, type, summary, finding, subject, test, jobs, seconds);
  }

  public HistoryEntry about(TestResult subject) {
    return new HistoryEntry(node, at, type, summary, finding, repair, subject, jobs, seconds);
  }

  /**
   * The body of {@code GET nodes/NAME/history}, newest first.
   *
   * @param next pass it as {@code before} for the next page
   */
  public record Page(List<HistoryEntry> history, @Nullable Long next) {}
}
