package io.rackmedic.collector.policy.fault;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Scores;
import io.rackmedic.collector.policy.node.Scores.Subject;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Counts flaps and recurring faults, and raises a finding for a score that is too high. */
public final class Scoring {
  private static final String CHECK = "scores";
  private static final double NEGLIGIBLE = 0.05;

  private Scoring() {}

  public static void countFlaps(Transaction tx, String port, int times, Instant at) {
    NodeState node = tx.node();
    boolean known = node.inventory().portNames().contains(port);
    if (known && times > 0 && !node.isInOtherHands()) {
      add(tx, new Scores.Key(Scores.Kind.FLAPS, node.hardware().subjectOf(port)), times, at);
      String summary = port + (times > 1 ? ", " + times + " times" : "");
      tx.remember(tx.entry(at, HistoryEntry.Type.FLAPPED, summary));
    }
  }

  /** Counts against the node, and against each part that the faults are about. */
  public static void countOffence(Transaction tx, List<Finding> faults, int times) {
    Hardware hardware = tx.node().hardware();
    var parts =
        faults.stream().map(Finding::device).map(hardware::subjectOf).filter(Subject::isPart);
    for (Subject subject : Stream.concat(Stream.of(Subject.NODE), parts).distinct().toList()) {
      add(tx, new Scores.Key(Scores.Kind.OFFENCES, subject), times, tx.now());
    }
  }

  /** An alert that comes and goes says more about its sender than about the node. */
  public static void refundAlerts(Transaction tx, List<Finding> cleared) {
    if (cleared.stream().allMatch(OutsideAlert::isFrom)) {
      countOffence(tx, cleared, -1);
    }
  }

  public static void forgetFlaps(Transaction tx, Predicate<String> ports) {
    forget(tx, Scores.Kind.FLAPS, ports);
    review(tx);
  }

  /** A part that has been taken out keeps its scores, for the node that it goes to next. */
  public static void forgetAll(Transaction tx) {
    forget(tx, Scores.Kind.OFFENCES, _ -> true);
    forgetFlaps(tx, _ -> true);
  }

  private static void forget(Transaction tx, Scores.Kind kind, Predicate<String> devices) {
    Hardware hardware = tx.node().hardware();
    Predicate<Scores.Key> meant =
        key -> hardware.deviceOf(key.subject()).filter(devices).isPresent();
    tx.set(tx.node().scores().without(meant.and(key -> key.kind() == kind)));
  }

  /** The score rests on another node's word, so it takes one more event here to be a fault. */
  static void inherit(Transaction tx, Subject part, NodeState home) {
    for (Scores.Kind kind : Scores.Kind.values()) {
      var key = new Scores.Key(kind, part);
      Decay.Score score = home.scores().all().get(key);
      if (score != null) {
        tx.set(tx.node().scores().without(key::equals));
        add(tx, key, Math.min(score.value(), decayOf(tx, key).raiseAt() - NEGLIGIBLE), score.at());
      }
    }
  }

  private static void add(Transaction tx, Scores.Key key, double events, Instant at) {
    tx.set(tx.node().scores().adding(key, decayOf(tx, key), events, at));
  }

  private static Decay decayOf(Transaction tx, Scores.Key key) {
    return key.kind() == Scores.Kind.FLAPS ? tx.healing().flapping() : tx.healing().offending();
  }

  private static double valueOf(Transaction tx, Scores.Key key) {
    return decayOf(tx, key).valueOf(requireNonNull(tx.node().scores().all().get(key)), tx.now());
  }

  /** Raises and clears the findings, and drops the scores that have faded. */
  public static void review(Transaction tx) {
    NodeState node = tx.node();
    if (node.scores().all().isEmpty() && node.own().of(CHECK).isEmpty()) {
      return;
    }
    var found = new ArrayList<Finding>();
    for (Scores.Key key : node.scores().all().keySet()) {
      Optional<String> device = node.hardware().deviceOf(key.subject());
      device.flatMap(it -> judge(tx, key, it)).ifPresent(found::add);
    }
    Findings.setOwn(tx, CHECK, found);
    List<Subject> faulty =
        found.stream().map(Finding::device).map(node.hardware()::subjectOf).toList();
    Predicate<Scores.Key> faded =
        key -> valueOf(tx, key) < NEGLIGIBLE && !faulty.contains(key.subject());
    tx.set(tx.node().scores().without(faded));
  }

  /** A port that has been drained for is cleared by a test, not by the time spent waiting. */
  private static Optional<Finding> judge(Transaction tx, Scores.Key key, String device) {
    boolean flaps = key.kind() == Scores.Kind.FLAPS;
    FindingKind kind = flaps ? FindingKind.PORT_FLAPPING : FindingKind.REPEAT_OFFENDER;
    Decay decay = decayOf(tx, key);
    double value = valueOf(tx, key);
    for (Finding open : tx.node().own().of(CHECK)) {
      if (open.is(kind) && open.device().equals(device)) {
        boolean drainedFor = tx.node().isKeptOut() && open.isAmong(tx.treatment().evidence());
        return Optional.of(open).filter(_ -> value >= decay.clearAt() || drainedFor);
      }
    }
    if (value < decay.raiseAt()) {
      return Optional.empty();
    }
    String what =
        key.subject().equals(Subject.NODE)
            ? "the node keeps failing or rebooting unannounced"
            : flaps ? "the link keeps going down" : key.subject().name() + " keeps failing";
    String evidence =
        String.format(
            Locale.ROOT,
            "%s: its score reached %.1f (each time adds 1, and it halves every %s)",
            what,
            value,
            Durations.format(decay.halfLife()));
    String advice =
        flaps
            ? "Clean and reseat the cable at both ends, then replace it."
            : "Find what keeps recurring in 'rackmedic history', and mend or replace it.";
    return Optional.of(
        new Finding(kind.word(), Severity.DEGRADED, device, null, evidence, advice, CHECK));
  }

  /** As they stand now, by {@code flaps mlx5_0/1} or {@code offences node}. */
  public static Map<String, Double> shown(Transaction tx) {
    var shown = new TreeMap<String, Double>();
    for (Scores.Key key : tx.node().scores().all().keySet()) {
      double rounded = Math.round(100 * valueOf(tx, key)) / 100.0;
      Optional<String> device = tx.node().hardware().deviceOf(key.subject());
      device.ifPresent(it -> shown.put(key.kind().word() + " " + it, rounded));
    }
    return shown.isEmpty() ? Map.of() : shown;
  }
}
