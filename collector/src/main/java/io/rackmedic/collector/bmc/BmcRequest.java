package io.rackmedic.collector.bmc;

import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.MachineIdentity;

/**
 * One part of a power cycle, as the policy asks for it.
 *
 * @param identity nothing is switched but the system that has it
 */
public record BmcRequest(String repairId, Kind kind, MachineIdentity identity) {
  /** The parts. */
  public enum Kind implements Word {
    /** Only reads: whether the BMC is this machine's, and whether the machine is on. */
    CHECK,
    /** Switches it off, once, and then on. */
    CYCLE,
    /** After a cycle whose end is not known: switches it on if it is off, or goes off soon. */
    RESTORE
  }
}
