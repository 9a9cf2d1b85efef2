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
 * @param engaged whether a node is in a meeting now
 */
record PartnerChooser(
    TestRequest request,
    Map<String, PortEvidence> dossiers,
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

  private enum Standing {
    BEST,
    FAIR,
    SUSPECT,
    HOPELESS
  }

  private record Candidate(PortAt at, Standing standing) {}

  /** The best partner, even if it is engaged and must be waited for. */
  Optional<PortAt> partnerFor(PortEvidence dossier) {
    Optional<Candidate> suspect = Optional.empty();
    for (Place place : places(dossier)) {
      Optional<Candidate> best = best(dossier, place);
      if (best.isPresent() && best.get().standing().compareTo(Standing.SUSPECT) < 0) {
        return best.map(Candidate::at);
      }
      suspect =
          suspect.isPresent()
              ? suspect
              : best.filter(candidate -> candidate.standing() == Standing.SUSPECT);
    }
    return suspect.map(Candidate::at).or(() -> lastResort(dossier));
  }

  /** The same partner once more, since one run can be noisy; or with none at all, itself. */
  private Optional<PortAt> lastResort(PortEvidence dossier) {
    if (dossier.bouts.isEmpty()) {
      return request.soak() == null && request.partner() == null
          ? Optional.of(dossier.at)
          : Optional.empty();
    }
    PortAt earlier = dossier.bouts.getLast().partner();
    return dossier.bouts.size() == 1 && dossier.subject
        ? soundPorts.apply(earlier.node()).stream()
            .filter(port -> port.key().equals(earlier.key()))
            .findFirst()
        : Optional.empty();
  }

  private List<Place> places(PortEvidence dossier) {
    if (dossier.bouts.isEmpty() && request.partner() != null) {
      return List.of(Place.NAMED);
    }
    if (request.kind() == TestRequest.Kind.FABRIC) {
      return List.of(Place.SWEPT, Place.OWN, Place.LENT);
    }
    // If nothing got through, the node's own ports may not reach each other.
    return dossier.bouts.stream().allMatch(PairResult::carriedData)
        ? List.of(Place.OWN, Place.SWEPT, Place.NAMED, Place.LENT)
        : List.of(Place.NAMED, Place.SWEPT, Place.LENT, Place.OWN);
  }

  private Optional<Candidate> best(PortEvidence dossier, Place place) {
    PortAt own = dossier.at;
    Stream<String> nodes =
        switch (place) {
          case NAMED -> Optional.ofNullable(request.partner()).stream();
          case OWN -> Stream.of(own.node());
          case SWEPT -> subjects.stream();
          case LENT -> lenders.get();
        };
    Set<String> accusers =
        dossier.bad().stream().map(bout -> bout.partner().node()).collect(Collectors.toSet());
    return nodes
        .filter(
            node -> place == Place.OWN || (!node.equals(own.node()) && !accusers.contains(node)))
        .flatMap(node -> soundPorts.apply(node).stream())
        .filter(other ->
            own.sharesFabricWith(other)
                && other.rate() >= own.rate()
                && !other.key().equals(own.key())
                && !dossier.hasMet(other))
        .map(other -> new Candidate(other, standing(dossier, other)))
        .min(
            Comparator.comparing((Candidate candidate) ->
                    candidate.standing().compareTo(Standing.SUSPECT) < 0
                        ? Standing.FAIR
                        : candidate.standing())
                .thenComparing(candidate -> !candidate.at().port().name().equals(own.port().name()))
                .thenComparing(Candidate::standing)
                .thenComparingDouble(candidate -> candidate.at().rate())
                .thenComparing(candidate -> engaged.test(candidate.at().node()))
                .thenComparing(candidate -> candidate.at().key()));
  }

  /**
   * A first meeting is best with a port that needs one too, and a repeat with one that has passed.
   */
  private Standing standing(PortEvidence dossier, PortAt candidate) {
    PortEvidence other = dossiers.get(candidate.key());
    if (other == null) {
      return Standing.FAIR;
    }
    if (other.pass().isPresent()) {
      return dossier.bouts.isEmpty() ? Standing.FAIR : Standing.BEST;
    }
    if (other.ownFault().isPresent() || other.accusers() >= 2) {
      return Standing.HOPELESS;
    }
    if (other.bad().isEmpty()) {
      return dossier.bouts.isEmpty() && other.wantsBout() ? Standing.BEST : Standing.FAIR;
    }
    // Two partners of one bad port clear each other in a single meeting.
    return !dossier.subject && !other.subject ? Standing.BEST : Standing.SUSPECT;
  }
}
