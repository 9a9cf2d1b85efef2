package io.rackmedic.agent.bmc;

import static io.rackmedic.core.finding.Severity.DEGRADED;
import static io.rackmedic.core.finding.Severity.FAILED;
import static io.rackmedic.core.finding.Severity.INFO;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What each state of a sensor means for the node, in a reading and in the event log alike. A state
 * that is not listed is no finding.
 */
final class SensorStates {
  /** "Asserted" is a good voltage on one make and a bad one on another, so it is never judged. */
  static final int ASSERTION = 0x03;

  static final int REDUNDANCY = 0x0b;

  private static final int PREDICTION = 0x04;
  private static final int LIMIT = 0x05;
  private static final int SEVERITY = 0x07;
  private static final int AVAILABILITY = 0x0a;

  /** One state that is worth telling of. */
  record Meaning(FindingKind kind, Severity severity, String words) {
    Finding on(String device, String evidence) {
      return new Finding(
          kind.word(), severity, device, null, evidence, advice(kind), BmcReading.CHECK);
    }
  }

  private SensorStates() {}

  /**
   * The meaning of one state.
   *
   * @param state its bit in a reading
   */
  static Optional<Meaning> meaning(SensorType type, int eventType, int state) {
    return Optional.ofNullable(
        switch (eventType) {
          case Sensor.THRESHOLD -> threshold(type, state);
          case Sensor.SPECIFIC -> specific(type, state);
          case REDUNDANCY -> redundancy(type, state);
          default -> generic(type, eventType, state);
        });
  }

  /** A fast fan and a cold room harm nothing. */
  private static @Nullable Meaning threshold(SensorType type, int state) {
    boolean low = state < 3;
    FindingKind kind =
        switch (type) {
          case FAN, COOLING_DEVICE -> low ? FindingKind.FAN_FAILED : null;
          case TEMPERATURE -> low ? null : FindingKind.HOST_HOT;
          case VOLTAGE -> FindingKind.VOLTAGE_OUT_OF_RANGE;
          case BATTERY -> low ? FindingKind.BATTERY_LOW : null;
          default -> null;
        };
    if (kind == null || state > 5) {
      return null;
    }
    String level = List.of("non-critical", "critical", "non-recoverable").get(state % 3);
    return new Meaning(
        kind,
        state % 3 == 0 ? INFO : DEGRADED,
        (low ? "below its lower " : "above its upper ") + level + " threshold");
  }

  private static @Nullable Meaning redundancy(SensorType type, int state) {
    FindingKind kind = FindingKind.REDUNDANCY_LOST;
    return switch (type) {
      case FAN, COOLING_DEVICE, POWER_SUPPLY, POWER_UNIT ->
          switch (state) {
            case 1, 3 -> new Meaning(kind, DEGRADED, "redundancy lost");
            case 2, 6, 7 -> new Meaning(kind, DEGRADED, "redundancy degraded");
            // Also the normal state of a machine that was never set up to be redundant.
            case 4 -> new Meaning(kind, INFO, "not redundant, but sufficient");
            case 5 -> new Meaning(kind, DEGRADED, "not redundant, and insufficient");
            default -> null;
          };
      default -> null;
    };
  }

  private static @Nullable Meaning specific(SensorType type, int state) {
    return switch (type) {
      case POWER_SUPPLY -> supply(state);
      case POWER_UNIT -> state == 6 || state == 7 ? supply(state - 5) : null;
      case BATTERY ->
          state > 1
              ? null
              : new Meaning(FindingKind.BATTERY_LOW, DEGRADED, state == 0 ? "low" : "failed");
      case PROCESSOR -> processor(state);
      case MEMORY -> memory(state);
      case CRITICAL_INTERRUPT -> bus(state);
      case SYSTEM_EVENT -> state == 2 ? board("undetermined hardware failure") : null;
      case CHIP_SET -> state == 1 ? board("thermal trip") : null;
      case INTERCONNECT -> state == 1 ? board("configuration error") : null;
      case SLOT -> state == 0 ? board("fault") : null;
      default -> null;
    };
  }

  private static @Nullable Meaning supply(int state) {
    String words =
        switch (state) {
          case 1 -> "failure detected";
          case 2 -> "failure predicted";
          case 3 -> "input power lost";
          case 4 -> "input power lost or out of range";
          case 5 -> "input power out of range";
          case 6 -> "configuration error";
          default -> null;
        };
    return words == null ? null : new Meaning(FindingKind.POWER_SUPPLY_FAILED, DEGRADED, words);
  }

  private static @Nullable Meaning processor(int state) {
    FindingKind check = FindingKind.MACHINE_CHECK;
    return switch (state) {
      case 0 -> new Meaning(check, FAILED, "internal error (IERR)");
      case 1 -> new Meaning(FindingKind.HARDWARE_ERROR, FAILED, "thermal trip");
      case 2, 3, 4 -> board("the processor failed to start");
      case 5 -> board("processor configuration error");
      case 6 -> new Meaning(check, FAILED, "uncorrectable processor error");
      case 10 -> new Meaning(FindingKind.HOST_THROTTLED, DEGRADED, "processor throttled");
      case 11 -> new Meaning(check, FAILED, "uncorrectable machine check");
      default -> null;
    };
  }

  /** "Disabled" is left out, because some makes say that of an empty slot. */
  private static @Nullable Meaning memory(int state) {
    FindingKind error = FindingKind.MEMORY_ERROR;
    return switch (state) {
      case 1 -> new Meaning(error, FAILED, "uncorrectable ECC error");
      case 2 -> new Meaning(error, DEGRADED, "parity error");
      case 3 -> new Meaning(error, DEGRADED, "scrub failed");
      case 5 -> new Meaning(FindingKind.MEMORY_ERROR_RATE, DEGRADED, "too many corrected errors");
      case 7 -> board("memory configuration error");
      case 9 -> new Meaning(FindingKind.HOST_THROTTLED, DEGRADED, "memory throttled");
      case 10 -> new Meaning(FindingKind.HOST_HOT, DEGRADED, "memory critically hot");
      default -> null;
    };
  }

  /** None fails the node: the entry names no device, and the kernel's own report of it does. */
  private static @Nullable Meaning bus(int state) {
    FindingKind kind = FindingKind.BUS_ERROR;
    return switch (state) {
      case 4 -> new Meaning(kind, DEGRADED, "PCI parity error (PERR)");
      case 5 -> new Meaning(kind, DEGRADED, "PCI system error (SERR)");
      case 7 -> new Meaning(kind, INFO, "correctable bus error");
      case 8 -> new Meaning(kind, DEGRADED, "uncorrectable bus error");
      case 9 -> new Meaning(kind, DEGRADED, "fatal NMI");
      case 10 -> new Meaning(kind, DEGRADED, "fatal bus error");
      case 11 -> new Meaning(kind, INFO, "bus degraded");
      default -> null;
    };
  }

  private static Meaning board(String words) {
    return new Meaning(FindingKind.BOARD_FAULT, DEGRADED, words);
  }

  /** States that any type of sensor may use. The type says which part is meant. */
  private static @Nullable Meaning generic(SensorType type, int eventType, int state) {
    FindingKind kind =
        switch (type) {
          case FAN, COOLING_DEVICE -> FindingKind.FAN_FAILED;
          case POWER_SUPPLY, POWER_UNIT -> FindingKind.POWER_SUPPLY_FAILED;
          case TEMPERATURE -> FindingKind.HOST_HOT;
          case VOLTAGE -> FindingKind.VOLTAGE_OUT_OF_RANGE;
          case BATTERY -> FindingKind.BATTERY_LOW;
          case PROCESSOR -> FindingKind.MACHINE_CHECK;
          case MEMORY -> FindingKind.MEMORY_ERROR_RATE;
          case BOARD, ADD_IN_CARD, CHIP_SET, OTHER_FRU, INTERCONNECT, SLOT ->
              FindingKind.BOARD_FAULT;
          default -> null;
        };
    if (kind == null) {
      return null;
    }
    return switch (eventType) {
      case PREDICTION -> state == 1 ? new Meaning(kind, DEGRADED, "failure predicted") : null;
      case LIMIT -> state == 1 ? new Meaning(kind, INFO, "limit exceeded") : null;
      case SEVERITY ->
          switch (state) {
            case 1, 4 -> new Meaning(kind, INFO, "non-critical");
            case 2, 5 -> new Meaning(kind, DEGRADED, "critical");
            // For a processor, this is how Dell logs a machine check.
            case 3, 6 ->
                new Meaning(
                    kind, type == SensorType.PROCESSOR ? FAILED : DEGRADED, "non-recoverable");
            default -> null;
          };
      case AVAILABILITY ->
          switch (state) {
            case 4 -> new Meaning(kind, INFO, "off line");
            case 6 -> new Meaning(kind, DEGRADED, "degraded");
            case 8 -> new Meaning(kind, DEGRADED, "wrongly installed");
            default -> null;
          };
      default -> null;
    };
  }

  private static String advice(FindingKind kind) {
    return switch (kind) {
      case FAN_FAILED -> "Reseat the fan, and replace it if it stays slow.";
      case POWER_SUPPLY_FAILED ->
          "Check the supply's cord and its PDU outlet. If it has power, replace the supply.";
      case REDUNDANCY_LOST ->
          "Find the fan or supply that is missing or has failed. One more failure may stop or slow"
              + " the node.";
      case HOST_HOT, HOST_THROTTLED ->
          "Check the fans, the airflow, the inlet temperature and any power cap.";
      case VOLTAGE_OUT_OF_RANGE ->
          "For the battery's voltage, replace the battery. Otherwise check the supplies, then have"
              + " the board looked at.";
      case BATTERY_LOW -> "Replace the battery when the node is next switched off.";
      case MEMORY_ERROR, MEMORY_ERROR_RATE ->
          "Find the DIMM in the BMC's own log or with 'ipmitool sel elist', and replace it.";
      default ->
          "Read the entries around it with 'ipmitool sel elist'. The BMC's own log often names the"
              + " part. Reseat or replace that.";
    };
  }
}
