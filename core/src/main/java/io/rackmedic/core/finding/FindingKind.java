package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;

/** The kinds of finding that this version raises. docs/findings.md says how each one clears. */
public enum FindingKind implements Word {
  MODULE_MISSING(Onset.DEBOUNCED),
  DEVICE_NODE_MISSING(Onset.DEBOUNCED),
  DEVICE_NODE_WRONG(Onset.DEBOUNCED),
  DRIVER_CONFLICT(Onset.SLOW),
  DRIVER_MISMATCH(Onset.SLOW),
  DRIVER_HUNG(Onset.AT_ONCE),
  GPU_LOST(Onset.SLOW),
  PORT_DOWN(Onset.LINK),
  PORT_NO_SM(Onset.LINK);

  /** How long the agent must see a condition before it believes it. */
  public enum Onset {
    /** Something that happened, and cannot be a passing state. */
    AT_ONCE,
    /** Read each second, and briefly true while a driver loads. */
    DEBOUNCED,
    /** Read more rarely, so it takes longer to see it twice. */
    SLOW,
    /** As slow, and also normal for a while after a boot or a repair. */
    LINK
  }

  private final Onset onset;

  FindingKind(Onset onset) {
    this.onset = onset;
  }

  public Onset onset() {
    return onset;
  }
}
