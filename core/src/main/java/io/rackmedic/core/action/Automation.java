package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;

/** How much Rackmedic may do unasked. */
public enum Automation implements Word {
  OBSERVE,
  ASSIST,
  /** As assist, except that a failed node is drained unasked. */
  CONTAIN,
  AUTO
}
