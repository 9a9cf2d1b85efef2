package io.rackmedic.collector.policy.node;

import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the collector keeps about one open fault, beside its finding. It ends with the fault.
 *
 * @param onset when the collector first heard of it, or when a person last handed the node back
 * @param incident the shared failure that it is part of
 * @param declined whether an operator wants nothing done about it
 * @param predatesLadder whether it may have been there before an upgrade gave it a check or a
 *     ladder, and so drains nothing unasked
 */
public record Fault(
    Finding.Key key,
    Instant onset,
    @Nullable Incident incident,
    boolean declined,
    boolean predatesLadder) {
  /** An unexpected silence has no finding, and is only kept while it is part of an incident. */
  public static final Finding.Key SILENCE = new Finding.Key("silence", "", null);

  /** That of the finding {@code node-dead}. */
  public static final Finding.Key DEATH =
      new Finding.Key(FindingKind.NODE_DEAD.word(), Scores.Subject.NODE.name(), null);

  public Fault withOnset(Instant other) {
    return new Fault(key, other, incident, declined, predatesLadder);
  }

  public Fault withIncident(@Nullable Incident other) {
    return new Fault(key, onset, other, declined, predatesLadder);
  }

  public Fault predatingItsLadder() {
    return new Fault(key, onset, incident, declined, true);
  }

  Fault withDeclined(boolean other) {
    return new Fault(key, onset, incident, other, predatesLadder);
  }
}
