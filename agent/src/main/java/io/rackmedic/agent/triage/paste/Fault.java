package io.rackmedic.agent.triage.paste;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The finding that a message stands for.
 *
 * @param device the one to name if the message names none
 */
public record Fault(FindingKind kind, Severity severity, String device) {

  /** From the key {@code finding} of an entry in a data file: a kind, a severity and a device. */
  public static @Nullable Fault of(Value entry) {
    Value finding = entry.mapping().get("finding");
    if (finding == null) {
      return null;
    }
    List<Value> parts = finding.list();
    return new Fault(
        parts.get(0).word(FindingKind.class),
        parts.get(1).word(Severity.class),
        parts.get(2).text());
  }

  public Finding finding(
      @Nullable String named,
      @Nullable Integer code,
      String evidence,
      String advice,
      String check) {
    return new Finding(
        kind.word(), severity, requireNonNullElse(named, device), code, evidence, advice, check);
  }
}
