package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;

/** Where a fault stands. Its severity says how bad it is, and does not change with this. */
public enum FaultStatus implements Word {
  /** Its check sees it now. Only this status leads to a drain or a repair. */
  ACTIVE,
  /** It was active, and nothing has shown either that it is still there or that it is over. */
  UNCONFIRMED,
  /** It is seen, and is normal so soon after a boot or a repair. */
  IN_GRACE,
  /** It is seen, and does not matter on this node. */
  IGNORED,
  /** It has ended, and is only listed for a while. */
  OVER;

  /** Whether it counts against the node's health. */
  public boolean isOpen() {
    return this == ACTIVE || this == UNCONFIRMED;
  }
}
