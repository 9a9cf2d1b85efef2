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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's part in an incident. */
public final class SharedCauses {
  /** A port that is down and one that flaps may well have the same cause. */
  public static final String PORT_TROUBLE = "ports down or flapping";

  public static final String SILENCE = "silence";

  /** A hang names the port that was being read, or else the agent's source. */
  private static final Pattern RDMA_READ = Pattern.compile("rdma.*|ipoib|.+/[0-9]+");

  private static final Duration BEFORE_IT_IS_SEEN = Duration.ofMinutes(1);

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
                    .allMatch(fault -> explains(incident, fault, node.findings)));
  }

  /** A GPU driver that hangs on many nodes is the likely cause of their GPUs' other faults too. */
  private static boolean explains(Incident incident, Finding fault, List<Finding> open) {
    return symptomOf(fault).equals(incident.symptom())
        || (isOfHangs(incident)
            && fault.kind().startsWith("gpu-")
            && open.stream().anyMatch(each -> each.is(FindingKind.DRIVER_HUNG) && !isRdma(each)));
  }

  /** A hang can last until a reboot, and must not keep its node out of another incident. */
  public static boolean givesWay(Incident incident, Finding fault, NodeState node) {
    return isOfHangs(incident) && !explains(incident, fault, node.findings());
  }

  /** Whether a person who is called to the incident need not be called to the node's hang too. */
  static boolean speaksForHang(@Nullable Incident incident) {
    return incident != null && !incident.symptom().equals(SILENCE);
  }

  private static boolean isOfHangs(Incident incident) {
    return incident.symptom().equals(FindingKind.DRIVER_HUNG.word());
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
    node.onsets =
        node.onsets.keySet().stream()
            .collect(Collectors.toUnmodifiableMap(title -> title, _ -> node.now()));
    if (node.chart != null && node.chart.phase == Phase.PROPOSED) {
      node.chart.since = node.now();
    }
  }

  static void join(Draft node, Incident incident) {
    boolean isNew = node.incident == null || !node.incident.symptom().equals(incident.symptom());
    node.incident = incident;
    node.note(HistoryEntry.Type.INCIDENT_JOINED, incident.id() + ": " + incident.describe());
    Chart chart = node.chart;
    if (isNew && chart != null && covering(node).isPresent()) {
      // It was approved, and held against the node, as the node's own fault.
      chart.approved = null;
      if (chart.phase == Phase.DRAINING) {
        Scores.offend(node, chart.evidence, -1);
      }
    }
  }

  static void leave(Draft node) {
    Incident incident = requireNonNull(node.incident);
    node.incident = null;
    node.note(HistoryEntry.Type.INCIDENT_OVER, incident.id() + ": " + incident.describe());
    if (!isOfHangs(incident)) {
      // Hangs that outlast it count from now, so that many still make one incident.
      var onsets = new HashMap<>(node.onsets);
      node.findings.stream()
          .filter(finding -> finding.is(FindingKind.DRIVER_HUNG))
          .forEach(hang -> onsets.replace(hang.title(), node.now()));
      node.onsets = Map.copyOf(onsets);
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
