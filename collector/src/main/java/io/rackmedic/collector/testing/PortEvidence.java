package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All that one run has learned about one port. */
final class PortEvidence {
  private static final int MAX_ATTEMPTS = 3;

  final PortAt at;

  /** False for a partner, which is looked into only when a test with it goes badly. */
  final boolean subject;

  final List<PairResult> pairings = new ArrayList<>();

  /** The pairings that were arranged for its sake. */
  int attempts;

  /** Why no more can be arranged. */
  @Nullable String givenUp;

  /** Whether one of its accusers looks just as guilty, so that it gets one more partner. */
  boolean disputed;

  boolean concluded;
  boolean failed;

  PortEvidence(PortAt at, boolean subject) {
    this.at = at;
    this.subject = subject;
  }

  Optional<PairResult> ownFault() {
    return pairings.stream().filter(pairing -> PairResult.isOwnFault(pairing.result())).findFirst();
  }

  Optional<PairResult> pass() {
    return pairings.stream()
        .filter(pairing -> ownFault().isEmpty() && pairing.result().verdict() == TestVerdict.PASSED)
        .findFirst();
  }

  List<PairResult> bad() {
    return pairings.stream().filter(PairResult::isBad).toList();
  }

  /**
   * Another node counts once, however many ports it has, so that it cannot condemn this one alone.
   * Nor does an own port help it to, if nothing got through: it may be on another rail.
   */
  long accusers() {
    return bad().stream()
        .filter(pairing -> !isOutOfReach(pairing))
        .map(PairResult::partner)
        .filter(partner -> !partner.key().equals(at.key()))
        .map(partner -> partner.node().equals(at.node()) ? partner.key() : partner.node())
        .distinct()
        .count();
  }

  private boolean isOutOfReach(PairResult pairing) {
    return pairing.isBad() && !pairing.carriedData() && pairing.partner().node().equals(at.node());
  }

  boolean hasMet(PortAt other) {
    return pairings.stream().anyMatch(pairing -> pairing.partner().key().equals(other.key()));
  }

  boolean wantsPairing() {
    return !concluded
        && givenUp == null
        && pass().isEmpty()
        && ownFault().isEmpty()
        && accusers() < (disputed ? 3 : 2)
        && attempts < (subject ? MAX_ATTEMPTS : bad().isEmpty() ? 0 : 1);
  }

  /**
   * It did badly with two partners, and one of them did well without it. If no data got through at
   * all, the same port of another node must be among them: the rest may be on another fabric.
   */
  boolean isToBlame(Predicate<PortAt> hasPassed) {
    return pass().isEmpty()
        && accusers() >= 2
        && bad().stream().anyMatch(pairing -> hasPassed.test(pairing.partner()))
        && bad().stream()
            .anyMatch(pairing ->
                pairing.carriedData()
                    || (!pairing.partner().node().equals(at.node())
                        && pairing.partner().port().name().equals(at.port().name())));
  }

  TestResult conclusion(Predicate<PortAt> hasPassed) {
    Optional<PairResult> decisive = ownFault().or(this::pass);
    if (decisive.isPresent()) {
      return decisive.get().result();
    }
    if (bad().isEmpty()) {
      if (pairings.isEmpty()) {
        return TestResult.untested(
            TestKind.LINK, at.port().name(), requireNonNullElse(givenUp, "it was not reached"));
      }
      // It may still have learned where the cable ends.
      TestResult tried = pairings.getLast().result();
      return tried.judged(TestVerdict.UNKNOWN, "not tested: " + tried.summary());
    }
    TestResult last = bad().getLast().result();
    String partners =
        bad().stream().map(pairing -> pairing.partner().key()).distinct().collect(joining(" and "));
    if (isToBlame(hasPassed)) {
      return last.judged(
          TestVerdict.FAILED,
          last.summary() + ". It did badly with " + partners + ", so the fault is at this end.");
    }
    return last.judged(
        TestVerdict.DOUBTFUL,
        last.summary()
            + ". It did badly with "
            + partners
            + (accusers() < 2 && bad().stream().noneMatch(this::isOutOfReach)
                ? ", and there was no second partner, so either end may be at fault."
                : bad().stream().anyMatch(pairing -> hasPassed.test(pairing.partner()))
                    ? ", which may be on another fabric."
                    : ", and none of them did well either. Suspect the switch, or"
                        + " tests.leastShare."));
  }
}
