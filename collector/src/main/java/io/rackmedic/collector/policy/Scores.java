package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The fading counts of flaps and of recurring faults, and the findings that they raise. */
final class Scores {
  static final String CHECK = "scores";
  private static final double NEGLIGIBLE = 0.05;
  private static final int MOST_KEPT = 256;

  private Scores() {}

  static void flap(Draft node, String port, int times, Instant at) {
    boolean known = node.inventory.ports().stream().anyMatch(each -> each.name().equals(port));
    if (known && times > 0 && !node.isInOtherHands()) {
      node.flaps = added(node.flaps, node.identityOf(port), node.practice().flapping(), times, at);
      node.remember(
          HistoryEntry.note(
              node.name,
              at,
              HistoryEntry.Type.FLAPPED,
              port + (times > 1 ? ", " + times + " times" : "")));
    }
  }

  /** Counts against the node, and against each part that the faults are about. */
  static void offend(Draft node, List<Finding> faults, int times) {
    Stream<String> parts =
        faults.stream().map(Finding::device).filter(node.parts::containsKey).map(node::identityOf);
    for (String key : Stream.concat(Stream.of(HealingRecord.NODE), parts).distinct().toList()) {
      node.offences = added(node.offences, key, node.practice().offending(), times, node.now());
    }
  }

  /** An alert that comes and goes says more of its sender than of the node. */
  static void pardonAlerts(Draft node, List<Finding> cleared) {
    if (cleared.stream().allMatch(OutsideAlert::isFrom)) {
      offend(node, cleared, -1);
    }
  }

  private static Map<String, Decay.Score> added(
      Map<String, Decay.Score> scores, String key, Decay decay, double events, Instant at) {
    var all = new HashMap<>(scores);
    if (all.size() < MOST_KEPT || all.containsKey(key)) {
      all.put(key, decay.add(scores.get(key), events, at));
    }
    return Map.copyOf(all);
  }

  static Optional<Instant> lastFlap(Draft node, String port) {
    return Optional.ofNullable(node.flaps.get(node.identityOf(port))).map(Decay.Score::at);
  }

  static void forgetFlaps(Draft node, Predicate<String> ports) {
    node.flaps = without(node.flaps, key -> Parts.deviceOf(node, key).filter(ports).isPresent());
    review(node);
  }

  /** A part that has been taken out keeps its record, for the node that it goes to next. */
  static void pardon(Draft node) {
    node.offences = without(node.offences, key -> Parts.deviceOf(node, key).isPresent());
    forgetFlaps(node, _ -> true);
  }

  private static Map<String, Decay.Score> without(
      Map<String, Decay.Score> scores, Predicate<String> unwanted) {
    return scores.keySet().stream().noneMatch(unwanted)
        ? scores
        : scores.entrySet().stream()
            .filter(score -> !unwanted.test(score.getKey()))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  static void inherit(Draft node, String device, String part, NodeState home) {
    Decay.Score flaps = home.stored().past().flaps().get(part);
    Decay.Score offences = home.stored().past().offences().get(part);
    node.flaps =
        flaps == null
            ? node.flaps
            : added(
                without(node.flaps, part::equals),
                part,
                node.practice().flapping(),
                belowAFault(flaps, node.practice().flapping()),
                flaps.at());
    node.offences =
        offences == null
            ? node.offences
            : added(
                without(node.offences, part::equals),
                part,
                node.practice().offending(),
                belowAFault(offences, node.practice().offending()),
                offences.at());
    node.note(
        HistoryEntry.Type.PART_MOVED,
        device
            + " is "
            + part
            + ", which had faults in "
            + home.name()
            + " and keeps its score. See 'rackmedic history "
            + home.name()
            + "'.");
  }

  /** It rests on another node's word, so it takes one more event here to be a fault. */
  private static double belowAFault(Decay.Score score, Decay decay) {
    return Math.min(score.value(), decay.raiseAt() - NEGLIGIBLE);
  }

  /** Raises above one threshold, and clears only below the other. */
  static void review(Draft node) {
    if (node.flaps.isEmpty()
        && node.offences.isEmpty()
        && node.judged.findings().stream().noneMatch(finding -> finding.check().equals(CHECK))) {
      return;
    }
    Decay flapping = node.practice().flapping();
    Decay offending = node.practice().offending();
    var found = new ArrayList<Finding>();
    node.flaps.forEach((key, score) ->
        Parts.deviceOf(node, key)
            .flatMap(port ->
                judge(
                    node,
                    FindingKind.PORT_FLAPPING,
                    port,
                    score,
                    flapping,
                    "the link keeps going down",
                    "Clean and reseat the cable at both ends, then replace it."))
            .ifPresent(found::add));
    node.offences.forEach((key, score) ->
        Parts.deviceOf(node, key)
            .flatMap(device ->
                judge(
                    node,
                    FindingKind.REPEAT_OFFENDER,
                    device,
                    score,
                    offending,
                    key.equals(HealingRecord.NODE)
                        ? "the node keeps failing or rebooting unannounced"
                        : key + " keeps failing",
                    "Repairs do not last. Read 'rackmedic history', and have the part that recurs"
                        + " there replaced."))
            .ifPresent(found::add));
    Bookkeeping.judge(node, CHECK, found);
    Predicate<String> underTreatment =
        key -> found.stream().anyMatch(finding -> node.identityOf(finding.device()).equals(key));
    node.flaps = withoutFaded(node.flaps, flapping, node.now(), underTreatment);
    node.offences = withoutFaded(node.offences, offending, node.now(), underTreatment);
  }

  private static Map<String, Decay.Score> withoutFaded(
      Map<String, Decay.Score> scores, Decay decay, Instant now, Predicate<String> kept) {
    return without(
        scores,
        key -> decay.valueOf(requireNonNull(scores.get(key)), now) < NEGLIGIBLE && !kept.test(key));
  }

  /**
   * A port that has been drained for is cleared by a test, not by the time that it spent waiting.
   */
  private static Optional<Finding> judge(
      Draft node,
      FindingKind kind,
      String device,
      Decay.Score score,
      Decay decay,
      String what,
      String advice) {
    Optional<Finding> open =
        node.judged.findings().stream()
            .filter(finding ->
                finding.check().equals(CHECK)
                    && finding.is(kind)
                    && finding.device().equals(device))
            .findFirst();
    double value = decay.valueOf(score, node.now());
    if (open.isPresent()) {
      return open.filter(finding ->
          value >= decay.clearAt()
              || (node.chart != null
                  && node.chart.keepsNodeOut()
                  && finding.isAmong(node.chart.evidence)));
    }
    return value < decay.raiseAt()
        ? Optional.empty()
        : Optional.of(
            new Finding(
                kind.word(),
                Severity.DEGRADED,
                device,
                null,
                String.format(
                    Locale.ROOT,
                    "%s: its score reached %.1f, where each time adds 1 and %s halves it",
                    what,
                    value,
                    Durations.format(decay.halfLife())),
                advice,
                CHECK));
  }

  /** As in {@code flaps mlx5_0/1} and {@code offences node}. */
  static Map<String, Double> shown(Draft node) {
    if (node.flaps.isEmpty() && node.offences.isEmpty()) {
      return Map.of();
    }
    var shown = new TreeMap<String, Double>();
    show(node, "flaps ", node.flaps, node.practice().flapping(), shown);
    show(node, "offences ", node.offences, node.practice().offending(), shown);
    return shown;
  }

  private static void show(
      Draft node,
      String label,
      Map<String, Decay.Score> scores,
      Decay decay,
      Map<String, Double> shown) {
    scores.forEach((key, score) -> {
      double rounded = Math.round(100 * decay.valueOf(score, node.now())) / 100.0;
      Parts.deviceOf(node, key).ifPresent(device -> shown.put(label + device, rounded));
    });
  }
}
