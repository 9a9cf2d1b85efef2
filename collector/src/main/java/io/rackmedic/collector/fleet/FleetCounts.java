package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Scores;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the policy may know of the rest of the fleet. It is kept up as nodes change, so asking is
 * cheap.
 */
final class FleetCounts implements StepContext.Others {
  private final Map<String, NodeState> nodes;
  private final Supplier<Instant> now;
  private final Supplier<StepContext.Link> scheduler;
  private final Map<String, Boolean> assumedOut = new HashMap<>();
  private final Set<String> outOfService = new HashSet<>();
  private final Set<String> towardsLimit = new HashSet<>();
  private final Set<String> waitingForPlace = new HashSet<>();
  private final Set<String> heard = new HashSet<>();
  private final Set<String> missed = new HashSet<>();
  private final Map<String, Set<String>> membersBySymptom = new HashMap<>();
  private final Map<String, String> homes = new HashMap<>();
  private final Map<String, Instant> orders = new LinkedHashMap<>();
  private final Map<String, Instant> disruptions = new LinkedHashMap<>();
  private AutomationSwitch automation = AutomationSwitch.RUNNING;

  FleetCounts(
      Map<String, NodeState> nodes, Supplier<Instant> now, Supplier<StepContext.Link> scheduler) {
    this.nodes = nodes;
    this.now = now;
    this.scheduler = scheduler;
  }

  FleetSnapshot.Counts snapshot() {
    return new FleetSnapshot.Counts(Map.copyOf(orders), Map.copyOf(disruptions), Map.copyOf(homes));
  }

  void restore(FleetSnapshot.Counts counts) {
    orders.putAll(counts.orders());
    disruptions.putAll(counts.disruptions());
    homes.putAll(counts.homes());
  }

  /** With null, the node's own state counts again. */
  void assume(String name, @Nullable Boolean out) {
    assumedOut.compute(name, (_, _) -> out);
    Optional.ofNullable(nodes.get(name)).ifPresent(this::count);
  }

  void count(NodeState node) {
    mark(outOfService, node, node.isOutOfService());
    mark(towardsLimit, node, assumedOut.getOrDefault(node.name(), node.countsTowardsLimit()));
    mark(heard, node, node.isUp());
    mark(waitingForPlace, node, node.waits().isFor(Guard.OUT_OF_SERVICE_LIMIT));
    leaveIncidents(node.name());
    node.faults()
        .incidents()
        .forEach(incident ->
            membersBySymptom
                .computeIfAbsent(incident.symptom(), _ -> new HashSet<>())
                .add(node.name()));
    mark(
        missed,
        node,
        !node.isUp()
            && node.summary().away() == null
            && !node.isOutOfService()
            && !node.isBeingWorkedOn()
            && node.scheduler().status().map(SchedulerStatus::known).orElse(true));
    for (Scores.Subject part : node.scores().subjects()) {
      if (node.hardware().parts().containsValue(part.name())) {
        homes.put(part.name(), node.name());
      } else {
        homes.putIfAbsent(part.name(), node.name());
      }
    }
  }

  private static void mark(Set<String> names, NodeState node, boolean belongs) {
    if (belongs) {
      names.add(node.name());
    } else {
      names.remove(node.name());
    }
  }

  private void leaveIncidents(String node) {
    membersBySymptom.values().removeIf(members -> members.remove(node) && members.isEmpty());
  }

  /** By the limit on nodes out of service. */
  boolean isAnyDrainKeptWaiting() {
    return !waitingForPlace.isEmpty();
  }

  int allOutOfService() {
    return outOfService.size();
  }

  void remove(String node) {
    Stream.of(outOfService, towardsLimit, waitingForPlace, heard, missed)
        .forEach(names -> names.remove(node));
    leaveIncidents(node);
    homes.values().removeIf(node::equals);
  }

  /**
   * A repair counts from its order. One that was refused disrupted nothing, and a rollout must
   * leave the allowances to faults.
   */
  void count(Repair repair) {
    if (repair.rollout() != null) {
      return;
    }
    if (repair.action().type() != ActionType.SAVE_CAPTURE) {
      orders.put(repair.id(), repair.orderedAt());
    }
    if (repair.outcome() == Outcome.REFUSED) {
      disruptions.remove(repair.id());
    } else if (repair.action().type().isDisruptive()) {
      disruptions.put(repair.id(), repair.orderedAt());
    }
  }

  private int within(Map<String, Instant> moments, Duration window) {
    Instant oldest = now.get().minus(window);
    moments.values().removeIf(at -> !at.isAfter(oldest));
    return moments.size();
  }

  int gpusOutOfService() {
    return outOfService.stream()
        .mapToInt(name -> requireNonNull(nodes.get(name)).inventory().gpus().size())
        .sum();
  }

  AutomationSwitch automation() {
    return automation;
  }

  void setAutomation(AutomationSwitch state) {
    automation = state;
  }

  @Override
  public boolean isStopped() {
    return automation.stopped();
  }

  @Override
  public Instant switchedAt() {
    return requireNonNullElse(automation.since(), Instant.EPOCH);
  }

  @Override
  public StepContext.Link scheduler() {
    return scheduler.get();
  }

  @Override
  public int size() {
    return nodes.size();
  }

  @Override
  public int outOfService() {
    return towardsLimit.size();
  }

  @Override
  public boolean areMostOthersHeard(String node) {
    return heard.size() >= missed.size() - (missed.contains(node) ? 1 : 0);
  }

  @Override
  public Stream<NodeState> allBut(String node) {
    return nodes.values().stream().filter(other -> !other.name().equals(node));
  }

  @Override
  public boolean hasIncident(String symptom) {
    return membersBySymptom.containsKey(symptom);
  }

  @Override
  public int recentOrders() {
    return within(orders, Limits.FLEET_WINDOW);
  }

  @Override
  public int recentDisruptions() {
    return within(disruptions, Limits.DISRUPTION_WINDOW);
  }

  @Override
  public Optional<NodeState> formerHome(Scores.Subject part) {
    return Optional.ofNullable(homes.get(part.name()))
        .map(nodes::get)
        .filter(node -> node.scores().subjects().contains(part));
  }
}
