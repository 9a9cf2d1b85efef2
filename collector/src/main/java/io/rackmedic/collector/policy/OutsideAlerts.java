package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a finding for each alert that fires. Alertmanager's silence clears nothing, and causes
 * nothing either: an alert that it has not lately repeated is unconfirmed.
 */
final class OutsideAlerts {
  private static final int MOST_KEPT = 64;

  /** A retry, or another Alertmanager of a cluster, may be this far behind. */
  private static final Duration OVERTAKEN_FOR = Duration.ofMinutes(2);

  private OutsideAlerts() {}

  static void take(Draft node, OutsideAlert heard) {
    List<OutsideAlert> known = node.judged.alerts();
    if (known.stream()
        .anyMatch(earlier -> earlier.id().equals(heard.id()) && isOvertaken(heard, earlier))) {
      return;
    }
    node.judged =
        node.judged.withAlerts(
            Stream.concat(
                    known.stream().filter(earlier -> !earlier.id().equals(heard.id())),
                    Stream.of(placed(node.inventory, heard)))
                .sorted(
                    Comparator.comparing((OutsideAlert alert) -> !alert.fires())
                        .thenComparing(OutsideAlert::finding, Finding.WORST_FIRST))
                .limit(MOST_KEPT)
                .toList());
  }

  private static boolean isOvertaken(OutsideAlert heard, OutsideAlert known) {
    Instant resolvedAt = heard.resolvedAt();
    return resolvedAt != null
        ? resolvedAt.isBefore(known.startsAt())
        : !known.fires()
            && !heard.startsAt().isAfter(known.startsAt())
            && known.heardAt().plus(OVERTAKEN_FOR).isAfter(heard.heardAt());
  }

  private static OutsideAlert placed(Inventory inventory, OutsideAlert alert) {
    Finding finding = alert.finding();
    boolean namesADevice = !OutsideAlert.behind(finding).equals(Optional.of(finding.device()));
    boolean repairsADevice =
        Cure.RESET.word().equals(finding.needs()) || finding.kind().matches("(gpu|port|hca)-.*");
    return deviceOf(inventory, finding.device())
        .map(alert::about)
        .orElse(namesADevice && repairsADevice ? alert.aboutNothingHere() : alert);
  }

  /** Exporters name a GPU by its index, UUID or bus id, and a port often by its adapter alone. */
  private static Optional<String> deviceOf(Inventory inventory, String named) {
    List<Port> ports =
        inventory.ports().stream().filter(port -> port.device().equals(named)).toList();
    return inventory.gpus().stream()
        .filter(gpu ->
            gpu.pci().equals(Action.TestGpus.normalAddress(named))
                || named.equals(gpu.uuid())
                || (gpu.index() != null && named.equals(gpu.index().toString())))
        .map(Gpu::pci)
        .findFirst()
        .or(() ->
            ports.size() == 1
                ? Optional.of(ports.getFirst().name())
                : Optional.of(named)
                    .filter(_ ->
                        !ports.isEmpty()
                            || inventory.ports().stream()
                                .anyMatch(port ->
                                    named.equals(port.name()) || named.equals(port.pci()))));
  }

  static void review(Draft node) {
    if (node.judged.alerts().isEmpty()) {
      return;
    }
    // What the collector has found by itself is not an alert's to clear.
    List<OutsideAlert> firing =
        node.judged.alerts().stream()
            .filter(alert ->
                alert.fires()
                    && node.judged.findings().stream()
                        .noneMatch(own ->
                            !own.check().equals(OutsideAlert.CHECK)
                                && own.key().equals(alert.finding().key())))
            .toList();
    List<Finding> findings =
        Finding.worstOfEach(firing.stream().map(OutsideAlert::finding).toList());
    List<BlindSpot> unconfirmed =
        firing.stream()
            .map(alert -> alert.finding().device())
            .distinct()
            .filter(device ->
                firing.stream()
                        .anyMatch(alert ->
                            alert.finding().device().equals(device)
                                && alert.finding().isOpenFault())
                    && firing.stream()
                        .noneMatch(alert ->
                            alert.finding().device().equals(device) && isConfirmed(node, alert)))
            .map(device ->
                new BlindSpot(
                    OutsideAlert.CHECK,
                    device,
                    "Alertmanager has not said again whether its alert about "
                        + device
                        + " still fires"))
            .toList();
    Set<String> checks = Set.of(OutsideAlert.CHECK);
    // In two steps, because a blind spot would keep the finding of a resolved alert on the same
    // device.
    Bookkeeping.judge(
        node,
        node.judged
            .after(new Input.Judged(checks, findings, List.of()))
            .after(new Input.Judged(checks, findings, unconfirmed))
            .withAlerts(
                node.judged.alerts().stream()
                    .filter(alert ->
                        alert.fires() || alert.heardAt().plus(OVERTAKEN_FOR).isAfter(node.now()))
                    .toList()));
  }

  /**
   * After a repair the alert needs time to resolve, so only a later repeat shows that it failed.
   */
  private static boolean isConfirmed(Draft node, OutsideAlert alert) {
    Repair attempt = node.chart == null ? null : node.chart.attempt;
    Instant notBefore =
        attempt == null
            ? node.around.watchedSince()
            : requireNonNull(attempt.resultAt()).plus(node.practice().settle());
    return alert.freshUntil().isAfter(node.now())
        && !alert.heardAt().isBefore(notBefore)
        && !alert.heardAt().isBefore(node.around.watchedSince());
  }
}
