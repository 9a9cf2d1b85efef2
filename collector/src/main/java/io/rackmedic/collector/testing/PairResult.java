package io.rackmedic.collector.testing;

import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Shares;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one pairing of two ports showed, as one of them sees it.
 *
 * @param result passed, unknown, or failed: which so far says only that the pair was bad
 */
record PairResult(PortAt partner, TestResult result) {
  private static final List<Figure> BANDWIDTHS = List.of(Figure.WRITE_GBPS, Figure.READ_GBPS);

  /**
   * Holds both ends' figures against the slower port's rate. Where both have measured, the worse
   * counts.
   */
  static PairResult judge(
      PortAt own, TestResult ownEnd, PortAt partner, TestResult otherEnd, TestRules rules) {
    boolean loopback = own.key().equals(partner.key());
    TestResult merged =
        ownEnd
            .with(TestResult.PARTNER, loopback ? "itself" : partner.key())
            .with(TestResult.PATH, loopback ? TestResult.LOOPBACK : "cable");
    for (Figure figure :
        List.of(
            Figure.WRITE_GBPS,
            Figure.READ_GBPS,
            Figure.WRITE_LATENCY,
            Figure.READ_LATENCY,
            Figure.PING_LATENCY)) {
      Optional<Double> worse =
          Stream.of(ownEnd, otherEnd)
              .flatMap(end -> end.figure(figure).stream())
              .min(
                  BANDWIDTHS.contains(figure)
                      ? Comparator.<Double>naturalOrder()
                      : Comparator.<Double>reverseOrder());
      merged = worse.isPresent() ? merged.with(figure, worse.get()) : merged;
    }
    if (otherEnd.facts().containsKey(TestResult.NOTE)
        && !ownEnd.facts().containsKey(TestResult.NOTE)) {
      merged =
          merged.with(
              TestResult.NOTE, "at the other end, " + otherEnd.facts().get(TestResult.NOTE));
    }
    return new PairResult(
        partner,
        verdict(
            merged,
            otherEnd,
            partner,
            Math.min(own.dataRate(), partner.dataRate()),
            loopback,
            rules));
  }

  private static TestResult verdict(
      TestResult own,
      TestResult other,
      PortAt partner,
      double rate,
      boolean loopback,
      TestRules rules) {
    List<Double> bandwidths =
        BANDWIDTHS.stream().flatMap(figure -> own.figure(figure).stream()).toList();
    boolean measured = bandwidths.size() == BANDWIDTHS.size() && rate > 0;
    TestResult result =
        measured ? own.with(Figure.SHARE_OF_RATE, Collections.min(bandwidths) / rate) : own;
    if (isOwnFault(own)) {
      return result;
    }
    if (isOwnFault(other)) {
      return result.judged(
          TestVerdict.UNKNOWN,
          "the other end, " + partner.key() + ", was at fault: " + other.summary());
    }
    // When one end fails the other is stopped, and only the first knows why.
    Optional<TestResult> trouble =
        Stream.of(own, other)
            .filter(end -> end.verdict() != TestVerdict.PASSED)
            .max(
                Comparator.comparing(TestResult::verdict)
                    .thenComparing(end -> !end.summary().endsWith("stopped")));
    if (trouble.isPresent()) {
      return result.judged(
          trouble.get().verdict() == TestVerdict.FAILED ? TestVerdict.FAILED : TestVerdict.UNKNOWN,
          trouble.get().summary());
    }
    if (!measured) {
      return result.judged(
          TestVerdict.UNKNOWN,
          rate > 0 ? "perftest gave no bandwidth" : "the port's rate cannot be read");
    }
    double share = Collections.min(bandwidths) / rate;
    return result.judged(
        share >= rules.leastShare() ? TestVerdict.PASSED : TestVerdict.FAILED,
        String.format(
                Locale.ROOT,
                "%.4g Gb/s, %s of %.0f Gb/s",
                Collections.min(bandwidths),
                Shares.format(share),
                rate)
            + (share >= rules.leastShare()
                ? ""
                : " (" + Shares.format(rules.leastShare()) + " is needed)")
            + (loopback ? ", in loopback: it never crossed the cable" : ""));
  }

  static boolean isOwnFault(TestResult end) {
    return end.verdict() == TestVerdict.FAILED && end.facts().containsKey(TestResult.OWN_FAULT);
  }

  boolean isBad() {
    return result.verdict() == TestVerdict.FAILED;
  }

  boolean carriedData() {
    return result.figure(Figure.WRITE_GBPS).isPresent();
  }
}
