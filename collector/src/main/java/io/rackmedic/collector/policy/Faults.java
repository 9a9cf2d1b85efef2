package io.rackmedic.collector.policy;

import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The open faults of one node, oldest first. */
public record Faults(List<Fault> all) {
  public Optional<Fault> find(Finding.Key key) {
    return all.stream().filter(fault -> fault.key().equals(key)).findFirst();
  }

  public Optional<Incident> incidentOf(Finding.Key key) {
    return find(key).map(Fault::incident);
  }

  boolean isInIncident(Finding finding) {
    return incidentOf(finding.key()).isPresent();
  }

  boolean isSilenceShared() {
    return incidentOf(Fault.SILENCE).isPresent();
  }

  boolean isDeclined(Finding finding) {
    return find(finding.key()).filter(Fault::declined).isPresent();
  }

  boolean predatesLadder(Finding finding) {
    return find(finding.key()).filter(Fault::predatesLadder).isPresent();
  }

  /** Whether the node was found dead after it was last heard. */
  boolean hasDiedSince(Instant lastHeard) {
    return find(DeadNodes.FAULT).filter(fault -> fault.onset().isAfter(lastHeard)).isPresent();
  }

  boolean hasLasted(Finding finding, Duration length, Instant now) {
    return length.isZero()
        || find(finding.key())
            .filter(fault -> !fault.onset().plus(length).isAfter(now))
            .isPresent();
  }

  /** Oldest first. */
  public List<Incident> incidents() {
    return all.stream()
        .flatMap(fault -> Stream.ofNullable(fault.incident()))
        .distinct()
        .sorted(Comparator.comparing(Incident::openedAt))
        .toList();
  }

  Faults with(Fault another) {
    return find(another.key()).isPresent()
        ? this
        : new Faults(Stream.concat(all.stream(), Stream.of(another)).toList());
  }

  Faults changing(Predicate<Finding.Key> which, UnaryOperator<Fault> change) {
    return new Faults(
        all.stream().map(fault -> which.test(fault.key()) ? change.apply(fault) : fault).toList());
  }

  Faults keeping(Predicate<Fault> wanted) {
    return new Faults(all.stream().filter(wanted).toList());
  }
}
