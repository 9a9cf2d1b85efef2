package io.rackmedic.collector.report;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Parts;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the nodes' states into spans, to the second. One thread uses it. */
public final class SpanTracker {
  private static final int MAX_JOBS = 100;

  private final Map<String, Span> open = new HashMap<>();

  /** The nodes that have taken a step since the last look, and whether a person was behind one. */
  private final Map<String, Boolean> stepped = new TreeMap<>();

  public SpanTracker(List<Span> stored) {
    stored.forEach(span -> open.put(span.node(), span));
  }

  public void stepped(String node, Input input) {
    boolean byPerson =
        input instanceof Input.Approved
            || input instanceof Input.Accepted
            || input instanceof Input.Ordered
            || input instanceof Input.Returned;
    stepped.merge(node, byPerson, Boolean::logicalOr);
  }

  /** Hands over each span that has begun, changed or ended. */
  public void look(
      Function<String, Optional<NodeState>> nodes,
      boolean hasScheduler,
      Instant now,
      Consumer<Span> save) {
    stepped.forEach((name, byPerson) -> {
      NodeState node = nodes.apply(name).orElse(null);
      if (node == null) {
        Optional.ofNullable(open.remove(name)).ifPresent(last -> save.accept(last.endingAt(now)));
      } else if (!hasScheduler
          || node.scheduler().status().isPresent()
          || !open.containsKey(name)) {
        // After a start, a node stays as it was until the scheduler has been asked about it.
        follow(node, byPerson, now, save);
      }
    });
    stepped.clear();
  }

  private void follow(NodeState node, boolean commanded, Instant lookedAt, Consumer<Span> save) {
    Optional<Downtime> downtime = Downtime.of(node);
    Span stored = open.get(node.name());
    Span last =
        stored == null ? null : downtime.map(down -> reviewPart(stored, node, down)).orElse(stored);
    Span.Outage before = last == null ? null : last.outage();
    Instant now =
        last != null && before == null
            ? downtime.map(down -> down.onset(node, last.beganAt(), lookedAt)).orElse(lookedAt)
            : lookedAt;
    Span.Outage after =
        downtime.map(down -> outage(node, down, before, commanded, now)).orElse(null);
    int gpus = Math.max(node.inventory().gpus().size(), node.hardware().baseline().gpus().size());
    Span next;
    if (last != null && last.gpus() == gpus && isSameKind(before, after)) {
      next = after == null ? last : last.with(after);
    } else {
      next = new Span(node.name(), now, null, gpus, after);
      if (last != null) {
        // The command may itself be what has ended the failure.
        save.accept(
            (before != null && commanded ? last.with(byPerson(before)) : last).endingAt(now));
      }
    }
    if (!next.equals(stored)) {
      open.put(node.name(), next);
      save.accept(next);
    }
  }

  /** An incident is recognised only after its first nodes have failed. */
  private static Span reviewPart(Span span, NodeState node, Downtime down) {
    Span.Outage outage = span.outage();
    return outage != null && outage.cause().equals(down.cause()) && down.isShared(node)
        ? span.with(outage.withoutPart())
        : span;
  }

  private static boolean isSameKind(Span.@Nullable Outage one, Span.@Nullable Outage other) {
    if (one == null || other == null) {
      return Objects.equals(one, other);
    }
    return one.cause().equals(other.cause())
        && one.phase() == other.phase()
        && Objects.equals(one.part(), other.part())
        && Objects.equals(one.failedAt(), other.failedAt());
  }

  private static Span.Outage byPerson(Span.Outage outage) {
    return new Span.Outage(
        outage.cause(), outage.phase(), outage.part(), outage.failedAt(), true, outage.jobs());
  }

  private static Span.Outage outage(
      NodeState node, Downtime down, Span.@Nullable Outage before, boolean commanded, Instant now) {
    Span.Outage failure = before != null && before.failedAt() != null ? before : null;
    Finding fault = down.fault();
    TreatmentState treatment = node.treatment();
    boolean byPerson =
        commanded
            || (failure != null && failure.byPerson())
            || node.isInPersonsHands()
            || (treatment != null
                && (treatment.isApproved() || treatment.acknowledgedBy() != null));
    Stream<String> running =
        down.isFailure() && (fault == null || node.openFaults().anyMatch(Finding::isFailure))
            ? node.scheduler().status().stream()
                .flatMap(status -> status.jobs().stream())
                .map(Job::id)
            : Stream.empty();
    // The node's return can come some time after the incident's end.
    boolean shared =
        down.isShared(node)
            || (failure != null && failure.cause().equals(down.cause()) && failure.part() == null);
    return new Span.Outage(
        down.cause(),
        down.phase(),
        fault == null || shared ? null : partOf(node, fault),
        failure != null ? failure.failedAt() : down.isFailure() ? now : null,
        byPerson,
        Stream.concat(failure == null ? Stream.empty() : failure.jobs().stream(), running)
            .distinct()
            .limit(MAX_JOBS)
            .toList());
  }

  /** By its serial number where it has one, so that it is one part in whichever node. */
  private static @Nullable String partOf(NodeState node, Finding fault) {
    return new Parts(node.hardware())
        .at(fault.device())
        .filter(part -> part.serial() != null || part.id() != null)
        .findFirst()
        .map(part -> part.kind() + " " + part.label())
        .orElse(null);
  }
}
