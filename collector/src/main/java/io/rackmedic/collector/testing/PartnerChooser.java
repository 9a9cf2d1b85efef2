package io.rackmedic.collector.testing;

import io.rackmedic.core.api.TestRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses a port's next partner.
 *
 * @param subjects the nodes that the operator asked to have tested
 * @param lenders other nodes that are healthy and idle; looked through only when needed
 * @param engaged whether a node is in a pairing now
 */
record PartnerChooser(
    TestRequest request,
    Map<String, PortEvidence> evidenceByPort,
    Set<String> subjects,
    Function<String, List<PortAt>> soundPorts,
    Supplier<Stream<String>> lenders,
    Predicate<String> engaged) {
  private enum Place {
    NAMED,
    OWN,
    SWEPT,
    LENT
  }

  private enum Fitness {
    BEST,
    FAIR,
    SUSPECT,
    HOPELESS
  }

  private record Candidate(PortAt at, Fitness fitness) {}

  /** The best partner, even if it is engaged and must be waited for. */
  Optional<PortAt> partnerFor(PortEvidence evidence) {
    Optional<Candidate> suspect = Optional.empty();
    for (Place place : places(evidence)) {
      Optional<Candidate> best = best(evidence, place);
      if (best.isPresent() && best.get().fitness().compareTo(Fitness.SUSPECT) < 0) {
        return best.map(Candidate::at);
      }
      suspect =
          suspect.isPresent()
              ? suspect
              : best.filter(candidate -> candidate.fitness() == Fitness.SUSPECT);
    }
    return suspect.map(Candidate::at).or(() -> lastResort(evidence));
  }

  /** The same partner once more, since one run can be noisy; or with none at all, itself. */
  private Optional<PortAt> lastResort(PortEvidence evidence) {
    if (evidence.pairings.isEmpty()) {
      return request.soak() == null && request.partner() == null
          ? Optional.of(evidence.at)
          : Optional.empty();
    }
    PortAt earlier = evidence.pairings.getLast().partner();
    return evidence.pairings.size() == 1 && evidence.subject
        ? soundPorts.apply(earlier.node()).stream()
            .filter(port -> port.key().equals(earlier.key()))
            .findFirst()
        : Optional.empty();
  }

  private List<Place> places(PortEvidence evidence) {
    if (evidence.pairings.isEmpty() && request.partner() != null) {
      return List.of(Place.NAMED);
    }
    if (request.kind() == TestRequest.Kind.FABRIC) {
      return List.of(Place.SWEPT, Place.OWN, Place.LENT);
    }
    // If nothing got through, the node's own ports may not reach each other.
    return evidence.pairings.stream().allMatch(PairResult::carriedData)
        ? List.of(Place.OWN, Place.SWEPT, Place.NAMED, Place.LENT)
        : List.of(Place.NAMED, Place.SWEPT, Place.LENT, Place.OWN);
  }

  private Optional<Candidate> best(PortEvidence evidence, Place place) {
    PortAt own = evidence.at;
    Stream<String> nodes =
        switch (place) {
          case NAMED -> Optional.ofNullable(request.partner()).stream();
          case OWN -> Stream.of(own.node());
          case SWEPT -> subjects.stream();
          case LENT -> lenders.get();
        };
    Set<String> accusers =
        evidence.bad().stream()
            .map(pairing -> pairing.partner().node())
            .collect(Collectors.toSet());
    return nodes
        .filter(
            node -> place == Place.OWN || (!node.equals(own.node()) && !accusers.contains(node)))
        .flatMap(node -> soundPorts.apply(node).stream())
        .filter(other ->
            own.sharesFabricWith(other)
                && other.rate() >= own.rate()
                && !other.key().equals(own.key())
                && !evidence.hasMet(other))
        .map(other -> new Candidate(other, fitness(evidence, other)))
        .min(
            Comparator.comparing((Candidate candidate) ->
                    candidate.fitness().compareTo(Fitness.SUSPECT) < 0
                        ? Fitness.FAIR
                        : candidate.fitness())
                .thenComparing(candidate -> !candidate.at().port().name().equals(own.port().name()))
                .thenComparing(Candidate::fitness)
                .thenComparingDouble(candidate -> candidate.at().rate())
                .thenComparing(candidate -> engaged.test(candidate.at().node()))
                .thenComparing(candidate -> candidate.at().key()));
  }

  /**
   * A first pairing is best with a port that needs one too, and a repeat with one that has passed.
   */
  private Fitness fitness(PortEvidence evidence, PortAt candidate) {
    PortEvidence other = evidenceByPort.get(candidate.key());
    if (other == null) {
      return Fitness.FAIR;
    }
    if (other.pass().isPresent()) {
      return evidence.pairings.isEmpty() ? Fitness.FAIR : Fitness.BEST;
    }
    if (other.ownFault().isPresent() || other.accusers() >= 2) {
      return Fitness.HOPELESS;
    }
    if (other.bad().isEmpty()) {
      return evidence.pairings.isEmpty() && other.wantsPairing() ? Fitness.BEST : Fitness.FAIR;
    }
    // Two partners of one bad port clear each other in a single pairing.
    return !evidence.subject && !other.subject ? Fitness.BEST : Fitness.SUSPECT;
  }
}
