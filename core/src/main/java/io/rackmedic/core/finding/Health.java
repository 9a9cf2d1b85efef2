package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;
import java.util.Collection;
import java.util.Comparator;

/** The verdict on a node. */
public enum Health implements Word {
  HEALTHY(0),
  DEGRADED(1),
  FAILED(2),
  UNKNOWN(3);

  private final int exitCode;

  Health(int exitCode) {
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }

  /** The worst fault decides. With none, a node is healthy only if all of it was seen. */
  public static Health of(Collection<Finding> findings, boolean fullySeen) {
    return switch (findings.stream()
        .map(Finding::shownSeverity)
        .max(Comparator.naturalOrder())
        .orElse(Severity.INFO)) {
      case FAILED -> FAILED;
      case DEGRADED -> DEGRADED;
      case INFO -> fullySeen ? HEALTHY : UNKNOWN;
    };
  }
}
