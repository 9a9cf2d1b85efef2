package io.rackmedic.agent.bmc;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An entry in the event log that began something, and that nothing has ended.
 *
 * @param quietSeconds how long the log has been watched since, which no step of a clock changes
 */
record LoggedEvent(SelEntry entry, Finding finding, long quietSeconds) {
  private static final Duration QUIET_TIME = Duration.ofDays(1);
  private static final int MAX_OPEN = 32;

  /**
   * The events that are open after these entries.
   *
   * @param disturbed whether devices were reset on purpose, which causes bus errors
   */
  static List<LoggedEvent> after(
      List<LoggedEvent> earlier, List<SelEntry> entries, Sdr sdr, boolean disturbed) {
    var open = new ArrayList<>(earlier);
    for (SelEntry entry : entries) {
      Optional<SensorStates.Meaning> meaning = entry.meaning();
      boolean excused =
          disturbed && meaning.filter(it -> it.kind() == FindingKind.BUS_ERROR).isPresent();
      if (entry.isStandard() && !excused) {
        open.removeIf(event -> entry.supersedes(event.entry));
        meaning.ifPresent(it -> open.add(new LoggedEvent(entry, describe(entry, it, sdr), 0)));
      }
    }
    return open.stream()
        .sorted(Comparator.comparing(LoggedEvent::finding, Finding.WORST_FIRST))
        .limit(MAX_OPEN)
        .toList();
  }

  private static Finding describe(SelEntry entry, SensorStates.Meaning meaning, Sdr sdr) {
    return meaning.on(
        sdr.nameOf(entry.sender(), entry.sensorType()),
        "the BMC logged: %s ('ipmitool sel get 0x%x' shows the entry)"
            .formatted(meaning.words(), entry.id()));
  }

  /** After more time without a repeat. Empty once that shows that it is over. */
  Optional<LoggedEvent> aged(Duration watched) {
    if (!passesByItself()) {
      return Optional.of(this);
    }
    long quiet = quietSeconds + watched.toSeconds();
    return Optional.of(new LoggedEvent(entry, finding, quiet))
        .filter(_ -> quiet < QUIET_TIME.toSeconds());
  }

  /** Few BMCs log an end to these. A broken part or a failure needs a person or such an entry. */
  private boolean passesByItself() {
    return switch (finding.severity()) {
      case INFO -> true;
      case FAILED -> false;
      case DEGRADED ->
          finding.is(FindingKind.BUS_ERROR)
              || entry.sensorType() == SensorType.MEMORY
              || finding.is(FindingKind.HOST_THROTTLED)
              || finding.is(FindingKind.MACHINE_CHECK);
    };
  }
}
