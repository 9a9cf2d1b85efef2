package io.rackmedic.collector.policy.node;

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
public record Faults(List<Fault> all) implements NodeState.Part {
  public Optional<Fault> find(Finding.Key key) {
    return all.stream().filter(fault -> fault.key().equals(key)).findFirst();
  }

  public Optional<Incident> incidentOf(Finding.Key key) {
    return find(key).map(Fault::incident);
  }

  public boolean isInIncident(Finding finding) {
    return incidentOf(finding.key()).isPresent();
  }

  public boolean isSilenceShared() {
    return incidentOf(Fault.SILENCE).isPresent();
  }

  public boolean isDeclined(Finding finding) {
    return find(finding.key()).filter(Fault::declined).isPresent();
  }

  public boolean predatesLadder(Finding finding) {
    return find(finding.key()).filter(Fault::predatesLadder).isPresent();
  }

  public boolean hasLasted(Finding finding, Duration length, Instant now) {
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

  public Faults with(Fault another) {
    return find(another.key()).isPresent()
        ? this
        : new Faults(Stream.concat(all.stream(), Stream.of(another)).toList());
  }

  public Faults changing(Predicate<Finding.Key> which, UnaryOperator<Fault> change) {
    return new Faults(
        all.stream().map(fault -> which.test(fault.key()) ? change.apply(fault) : fault).toList());
  }

  public Faults declining(Predicate<Finding.Key> which, boolean declined) {
    return changing(which, fault -> fault.withDeclined(declined));
  }

  public Faults declining(List<Finding> findings) {
    return declining(findings.stream().map(Finding::key).toList()::contains, true);
  }

  public Faults keeping(Predicate<Fault> wanted) {
    return new Faults(all.stream().filter(wanted).toList());
  }
}
