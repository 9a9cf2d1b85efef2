package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** A node's part in an incident. */
public final class SharedCauses {
  /** A port that is down and one that flaps may well have the same cause. */
  public static final String PORT_TROUBLE = "ports down or flapping";

  public static final String SILENCE = "silence";

  // A hang names the port or GPU that was being read, or else the agent's source.
  private static final Pattern RDMA_READ = Pattern.compile("rdma.*|ipoib|.+/[0-9]+");
  private static final Pattern GPU_READ =
      Pattern.compile("nvidia.*|nvml|amd.*|\\p{XDigit}+:[\\p{XDigit}:.]+");

  private static final Duration BEFORE_IT_IS_SEEN = Duration.ofMinutes(1);
  private static final Duration UNTIL_A_HANG_IS_SEEN = Duration.ofMinutes(5);

  private SharedCauses() {}

  /** Faults with the same symptom count as alike. */
  public static String symptomOf(Finding fault) {
    return fault.is(FindingKind.PORT_DOWN) || fault.is(FindingKind.PORT_FLAPPING)
        ? PORT_TROUBLE
        : OutsideAlert.behind(fault)
                .filter(_ -> fault.is(FindingKind.OUTSIDE_ALERT))
                .map("the alert "::concat)
                .orElse(fault.kind())
            + (fault.code() == null ? "" : " " + fault.code());
  }

  /** The incident, if it explains all that the node's treatment is for. */
  static Optional<Incident> covering(Draft node) {
    Chart chart = node.chart;
    return Optional.ofNullable(node.incident)
        .filter(incident ->
            chart != null
                && chart.orderedBy == null
                && chart.evidence.stream()
                    .allMatch(fault -> explains(incident, fault, node.findings, node.onsets)));
  }

  /** A GPU driver whose hang is a shared one is the likely cause of its GPUs' other faults too. */
  private static boolean explains(
      Incident incident, Finding fault, List<Finding> open, Map<String, Instant> onsets) {
    return symptomOf(fault).equals(incident.symptom())
        || (fault.kind().startsWith("gpu-")
            && open.stream()
                .anyMatch(each -> isGpuHang(each) && speaksFor(incident, each, onsets)));
  }

  /** A hang can last until a reboot, and must not keep its node out of another incident. */
  public static boolean givesWay(Incident incident, Finding fault, NodeState node) {
    return isOfHangs(incident)
        && !explains(incident, fault, node.findings(), node.stored().past().onsets());
  }

  /** Whether a person who is called to the incident need not be called to the node's hang too. */
  public static boolean speaksFor(Finding hang, Background past) {
    Incident incident = past.incident();
    return incident != null && speaksFor(incident, hang, past.onsets());
  }

  private static boolean speaksFor(Incident incident, Finding hang, Map<String, Instant> onsets) {
    Instant onset = onsets.getOrDefault(hang.title(), Instant.EPOCH);
    return isOfHangs(incident)
        || (!incident.symptom().equals(SILENCE)
            && onset.isAfter(incident.openedAt().minus(BEFORE_IT_IS_SEEN))
            && onset.isBefore(incident.openedAt().plus(UNTIL_A_HANG_IS_SEEN)));
  }

  private static boolean isOfHangs(Incident incident) {
    return incident.symptom().equals(FindingKind.DRIVER_HUNG.word());
  }

  /** Whether a GPU's driver could be its cause. */
  public static boolean isOfGpus(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG) ? isGpuHang(fault) : !isRdma(fault);
  }

  private static boolean isGpuHang(Finding finding) {
    return finding.is(FindingKind.DRIVER_HUNG) && GPU_READ.matcher(finding.device()).matches();
  }

  /** Whether it is about a port, an adapter or their driver. */
  public static boolean isRdma(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG)
        ? RDMA_READ.matcher(fault.device()).matches()
        : fault.kind().startsWith("port-") || fault.kind().startsWith("hca-");
  }

  /**
   * The faults that a person leaves behind count from now, so that many alike still make one
   * incident.
   */
  static void handedBack(Draft node) {
    var onsets = new HashMap<>(node.onsets);
    onsets.replaceAll((_, _) -> node.now());
    Incident incident = node.incident;
    // A hang that is part of an incident already stays so.
    for (Finding finding : node.findings) {
      if (incident != null
          && finding.is(FindingKind.DRIVER_HUNG)
          && speaksFor(incident, finding, node.onsets)) {
        onsets.computeIfPresent(finding.title(), (title, _) -> node.onsets.get(title));
      }
    }
    node.onsets = Map.copyOf(onsets);
    if (node.chart != null && node.chart.phase == Phase.PROPOSED) {
      node.chart.since = node.now();
    }
  }

  static void join(Draft node, Incident incident) {
    boolean isNew = node.incident == null || !node.incident.symptom().equals(incident.symptom());
    boolean wasCovered = covering(node).isPresent();
    if (isNew && node.incident != null) {
      if (isOfHangs(node.incident)) {
        node.setAside = node.incident;
      } else {
        leave(node);
      }
    }
    if (node.setAside != null) {
      // Its hang was a shared one, for which this incident now speaks.
      dateHangs(node, incident.openedAt());
    }
    node.incident = incident;
    node.note(HistoryEntry.Type.INCIDENT_JOINED, incident.id() + ": " + incident.describe());
    Chart chart = node.chart;
    if (isNew && !wasCovered && chart != null && covering(node).isPresent()) {
      // It was approved, and held against the node, as the node's own fault.
      chart.approved = null;
      if (chart.phase == Phase.DRAINING) {
        Scores.offend(node, chart.evidence, -1);
      }
    }
  }

  private static void dateHangs(Draft node, Instant onset) {
    var onsets = new HashMap<>(node.onsets);
    node.findings.stream()
        .filter(finding -> finding.is(FindingKind.DRIVER_HUNG))
        .forEach(hang -> onsets.replace(hang.title(), onset));
    node.onsets = Map.copyOf(onsets);
  }

  static void leave(Draft node) {
    Incident incident = requireNonNull(node.incident);
    node.incident = null;
    node.setAside = null;
    node.note(HistoryEntry.Type.INCIDENT_OVER, incident.id() + ": " + incident.describe());
    if (!isOfHangs(incident)) {
      // Hangs that outlast it count from now, so that many still make one incident.
      dateHangs(node, node.now());
    }
    if (incident.symptom().equals(PORT_TROUBLE)) {
      Scores.forgetFlaps(node, _ -> true);
      // A test that ran into the outage says nothing about the cable.
      Bookkeeping.judge(
          node,
          node.judged.without(finding ->
              finding.is(FindingKind.LINK_TEST_FAILED)
                  && node.onsets
                      .getOrDefault(finding.title(), Instant.EPOCH)
                      .isAfter(incident.openedAt().minus(BEFORE_IT_IS_SEEN))));
    }
  }
}
