package io.rackmedic.collector.policy.fault;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Inventory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps a finding for each alert that fires. Alertmanager's silence clears nothing, and causes
 * nothing either: an alert that it has not lately repeated is unconfirmed.
 */
public final class OutsideAlerts {
  private static final int MAX_KEPT = 64;

  private static final Comparator<OutsideAlert> WORST_FIRST =
      Comparator.comparing((OutsideAlert alert) -> !alert.fires())
          .thenComparing(OutsideAlert::finding, Finding.WORST_FIRST);

  /** A retry, or another Alertmanager of a cluster, may be this far behind. */
  private static final Duration OVERTAKEN_FOR = Duration.ofMinutes(2);

  private OutsideAlerts() {}

  public static void take(Transaction tx, OutsideAlert heard) {
    CollectorFindings own = tx.node().own();
    var all = new ArrayList<>(own.alerts());
    if (all.stream()
        .noneMatch(known -> known.id().equals(heard.id()) && isOvertaken(heard, known))) {
      all.removeIf(known -> known.id().equals(heard.id()));
      all.add(placed(tx.node().inventory(), heard));
      tx.set(own.withAlerts(all.stream().sorted(WORST_FIRST).limit(MAX_KEPT).toList()));
    }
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
    boolean namesADevice = !finding.device().equals(finding.alert());
    boolean repairsADevice =
        Cure.RESET.word().equals(finding.needs()) || finding.isOfAKind(FindingKind::isOfOneDevice);
    OutsideAlert unplaced = namesADevice && repairsADevice ? alert.aboutNothingHere() : alert;
    return inventory.deviceCalled(finding.device()).map(alert::about).orElse(unplaced);
  }

  public static void review(Transaction tx) {
    CollectorFindings own = tx.node().own();
    if (own.alerts().isEmpty()) {
      return;
    }
    // What the collector has found by itself is not an alert's to clear.
    List<Finding> others = own.without(OutsideAlert::isFrom).findings();
    var firing =
        own.alerts().stream().filter(it -> it.fires() && !it.finding().isAmong(others)).toList();
    List<Finding> findings =
        Finding.worstOfEach(firing.stream().map(OutsideAlert::finding).toList());
    var devices = new LinkedHashSet<String>();
    firing.stream()
        .filter(it -> it.finding().isOpenFault())
        .forEach(it -> devices.add(it.finding().device()));
    firing.stream()
        .filter(it -> isConfirmed(tx, it))
        .forEach(it -> devices.remove(it.finding().device()));
    List<BlindSpot> unconfirmed = devices.stream().map(OutsideAlerts::blindSpot).toList();
    Instant forgotten = tx.now().minus(OVERTAKEN_FOR);
    var kept = own.alerts().stream().filter(it -> it.fires() || it.heardAt().isAfter(forgotten));
    Set<String> checks = Set.of(OutsideAlert.CHECK);
    // In two steps, or a blind spot would keep the finding of a resolved alert on the same device.
    own = own.replacing(checks, findings, List.of()).replacing(checks, findings, unconfirmed);
    Findings.setOwn(tx, own.withAlerts(kept.toList()));
  }

  private static BlindSpot blindSpot(String device) {
    String why =
        "Alertmanager has not said again whether its alert about %s still fires".formatted(device);
    return new BlindSpot(OutsideAlert.CHECK, device, why);
  }

  /** An alert takes time to resolve, so only a later repeat shows that a repair has failed. */
  private static boolean isConfirmed(Transaction tx, OutsideAlert alert) {
    Repair attempt = tx.node().attempt();
    Instant ranAt = attempt == null ? Instant.EPOCH : requireNonNull(attempt.resultAt());
    return alert.freshUntil().isAfter(tx.now())
        && !alert.heardAt().isBefore(tx.context().watchedSince())
        && !alert.heardAt().isBefore(ranAt.plus(tx.healing().settle()));
  }
}
