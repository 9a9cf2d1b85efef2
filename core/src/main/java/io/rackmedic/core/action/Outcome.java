package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** How a repair ended. */
public enum Outcome implements Word {
  /** Fresh readings no longer show the fault. */
  REPAIRED,
  /** Fresh readings still show it. */
  FAILED,
  /** The action ran, but no readings could say whether it helped. */
  UNVERIFIED,
  /** The result was lost. */
  INTERRUPTED,
  /** The node would not do it. */
  REFUSED
}
