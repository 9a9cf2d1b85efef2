package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of finding that this version raises. docs/findings.md says how each one clears. */
public enum FindingKind implements Word {
  MODULE_MISSING(Onset.DEBOUNCED),
  MODULE_REJECTED(Onset.AT_ONCE),
  DEVICE_NODE_MISSING(Onset.DEBOUNCED),
  DEVICE_NODE_WRONG(Onset.DEBOUNCED),
  DRIVER_CONFLICT(Onset.SLOW),
  DRIVER_MISMATCH(Onset.SLOW),
  DRIVER_HUNG(Onset.AT_ONCE),
  SERVICE_DOWN(Onset.LINK),
  CONTAINER_RUNTIME_MISSING(Onset.LINK),
  CDI_STALE(Onset.LINK),

  GPU_LOST(Onset.SLOW),
  GPU_UNCLAIMED(Onset.SLOW),
  GPU_INIT_FAILED(Onset.AT_ONCE),
  GPU_XID(Onset.AT_ONCE),
  GPU_RECOVERY_NEEDED(Onset.AT_ONCE),
  GPU_HANG(Onset.AT_ONCE),
  GPU_APP_FAULT(Onset.AT_ONCE),
  GPU_ECC(Onset.AT_ONCE),
  GPU_ECC_RATE(Onset.AT_ONCE),
  GPU_MEMORY_PENDING(Onset.SLOW),
  GPU_MEMORY_FAILED(Onset.AT_ONCE),
  GPU_SLOWDOWN(Onset.AT_ONCE),
  GPU_MIG(Onset.AT_ONCE),
  GPU_UNSUPPORTED(Onset.AT_ONCE),
  NVLINK_DOWN(Onset.LINK),
  NVLINK_ERRORS(Onset.AT_ONCE),
  NVSWITCH_SXID(Onset.AT_ONCE),
  FABRIC_NOT_READY(Onset.LINK),

  PCIE_ERROR(Onset.AT_ONCE),
  PCIE_NARROW(Onset.LINK),
  PCIE_REPLAYS(Onset.AT_ONCE),

  HCA_MISSING(Onset.LINK),
  HCA_ERROR(Onset.AT_ONCE),
  HCA_HOT(Onset.AT_ONCE),
  HCA_CABLE(Onset.AT_ONCE),
  HCA_POWER(Onset.AT_ONCE),
  PORT_DOWN(Onset.LINK),
  PORT_NO_SM(Onset.LINK),
  PORT_SLOW(Onset.LINK),
  PORT_ERRORS(Onset.AT_ONCE),
  PORT_FLAPPED(Onset.AT_ONCE),
  PORT_FLAPPING(Onset.AT_ONCE),
  PORT_COUNTER_SATURATED(Onset.AT_ONCE),
  IPOIB_DOWN(Onset.LINK),
  IPOIB_NO_CARRIER(Onset.LINK),
  SUBNET_MANAGER_DOWN(Onset.LINK),
  LINK_TEST_FAILED(Onset.AT_ONCE),

  GPU_TEST_FAILED(Onset.AT_ONCE),
  PROBE_FAILED(Onset.AT_ONCE),
  ODD_ONE_OUT(Onset.AT_ONCE),
  REPEAT_OFFENDER(Onset.AT_ONCE),
  NODE_DEAD(Onset.AT_ONCE),
  GPU_NOT_OFFERED(Onset.AT_ONCE),
  OUTSIDE_ALERT(Onset.AT_ONCE),
  PROFILE_UNMET(Onset.AT_ONCE);

  private static final Map<String, FindingKind> BY_WORD =
      Stream.of(values()).collect(Collectors.toUnmodifiableMap(FindingKind::word, kind -> kind));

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

  static Optional<FindingKind> named(String word) {
    return Optional.ofNullable(BY_WORD.get(word));
  }

  public Onset onset() {
    return onset;
  }
}
