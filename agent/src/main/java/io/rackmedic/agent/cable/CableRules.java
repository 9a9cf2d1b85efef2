package io.rackmedic.agent.cable;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges a link that is up. The limits for light and heat are the module's own. */
public final class CableRules {
  /** What the Ethernet and InfiniBand standards ask of a link. */
  private static final double BIT_ERROR_LIMIT = 1e-12;

  private static final double NEAR_DB = 1;
  private static final double NEAR_CELSIUS = 5;
  private static final double WEAKER_LANE_DB = 3;

  /** No signal gets through so far below the limit. If the link is up, that lane is not in use. */
  private static final double UNUSED_LANE_DB = 10;

  private static final String CLEAN =
      "Clean and reseat the cable at both ends. If that does not help, replace it or its module.";

  private CableRules() {}

  /** All that one reading can show, with no past. */
  public static List<Finding> judge(String port, LinkReading link) {
    return link.linkUp()
        ? Stream.of(light(port, link, false), heat(port, link, false), meanErrors(port, link))
            .flatMap(Optional::stream)
            .toList()
        : List.of();
  }

  /**
   * The worst lane.
   *
   * @param open whether it is a fault already, which then lasts while it is near the limit
   */
  static Optional<Finding> light(String port, LinkReading link, boolean open) {
    return Stream.of(
            againstLimits(port, "receives", link.receive(), open),
            againstLimits(port, "transmits", link.transmit(), open),
            weakerLane(port, link.receive()).stream())
        .flatMap(findings -> findings)
        .max(Comparator.comparing(Finding::severity));
  }

  private static Stream<Finding> againstLimits(
      String port, String verb, Level level, boolean open) {
    Level.Limits limits = level.limits();
    if (limits == null) {
      return Stream.empty();
    }
    return lanesInUse(level).stream()
        .flatMap(lane -> {
          double dbm = level.values().get(lane);
          boolean beyond = dbm < limits.low() || dbm > limits.high();
          if (!beyond && dbm >= limits.low() + NEAR_DB) {
            return Stream.empty();
          }
          return Stream.of(
              finding(
                  FindingKind.CABLE_LIGHT,
                  beyond || open,
                  port,
                  String.format(
                      Locale.ROOT,
                      "lane %d %s %.1f dBm, %s the module's limits of %.1f to %.1f dBm",
                      lane + 1,
                      verb,
                      dbm,
                      beyond ? "outside" : "barely within",
                      limits.low(),
                      limits.high()),
                  CLEAN));
        });
  }

  private static Optional<Finding> weakerLane(String port, Level receive) {
    List<Integer> lanes = lanesInUse(receive);
    if (lanes.size() < 2) {
      return Optional.empty();
    }
    double gap = receive.values().get(lanes.get(1)) - receive.values().get(lanes.getFirst());
    return Optional.of(
            finding(
                FindingKind.CABLE_LIGHT,
                false,
                port,
                String.format(
                    Locale.ROOT,
                    "lane %d receives %.1f dB less light than any other, which suggests dirt",
                    lanes.getFirst() + 1,
                    gap),
                CLEAN))
        .filter(_ -> gap >= WEAKER_LANE_DB);
  }

  /** The darkest first. None if the module has no limits to go by. */
  static List<Integer> lanesInUse(Level level) {
    Level.Limits limits = level.limits();
    if (limits == null) {
      return List.of();
    }
    double dark = Math.max(Level.NO_LIGHT, limits.low() - UNUSED_LANE_DB);
    return IntStream.range(0, level.values().size())
        .boxed()
        .filter(lane -> level.values().get(lane) > dark)
        .sorted(Comparator.comparing(level.values()::get))
        .toList();
  }

  static Optional<Finding> heat(String port, LinkReading link, boolean open) {
    Level.Limits limits = link.temperature().limits();
    if (limits == null) {
      return Optional.empty();
    }
    return link.temperature().values().stream()
        .filter(celsius -> celsius > limits.high() - NEAR_CELSIUS)
        .findFirst()
        .map(celsius ->
            finding(
                FindingKind.CABLE_HOT,
                celsius > limits.high() || open,
                port,
                String.format(
                    Locale.ROOT,
                    "the module is at %.0f degrees C, and its limit is %.0f",
                    celsius,
                    limits.high()),
                "Check the airflow over the adapter. If the other modules are cool, replace this"
                    + " one."));
  }

  /** One burst is no fault: someone may have touched the cable. */
  static Optional<Finding> errors(String port, ErrorHistory history) {
    List<Double> above = history.ratios().stream().filter(it -> it > BIT_ERROR_LIMIT).toList();
    return above.stream()
        .max(Comparator.naturalOrder())
        .map(worst ->
            finding(
                FindingKind.CABLE_ERRORS,
                above.size() > 1,
                port,
                String.format(
                    Locale.ROOT,
                    "the bit error ratio after correction was above %.0e in %d of the last %s, and"
                        + " reached %.1e",
                    BIT_ERROR_LIMIT,
                    above.size(),
                    Texts.count(history.ratios().size(), "reading"),
                    worst),
                CLEAN));
  }

  /** Never a fault, since the errors may be long past. */
  static Optional<Finding> meanErrors(String port, LinkReading link) {
    return Optional.ofNullable(link.errors())
        .map(LinkReading.Errors::meanEffectiveRatio)
        .filter(ratio -> ratio > BIT_ERROR_LIMIT)
        .map(ratio ->
            finding(
                FindingKind.CABLE_ERRORS,
                false,
                port,
                String.format(
                    Locale.ROOT,
                    "the bit error ratio after correction is %.1e since the counters were cleared",
                    ratio),
                "See whether the errors still rise. If they do, clean or replace the cable."));
  }

  private static Finding finding(
      FindingKind kind, boolean fault, String port, String evidence, String advice) {
    return new Finding(
        kind.word(),
        fault ? Severity.DEGRADED : Severity.INFO,
        port,
        null,
        evidence,
        advice,
        CableReadings.CHECK);
  }
}
