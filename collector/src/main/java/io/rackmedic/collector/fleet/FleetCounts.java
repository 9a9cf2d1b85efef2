package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.HealingRecord;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.StepContext;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the policy may know of the rest of the fleet. It is kept up as nodes change, so asking is
 * cheap.
 */
final class FleetCounts implements StepContext.Others {
  private final Map<String, NodeState> nodes;
  private final Clock clock;
  private final @Nullable Duration schedulerStaleAfter;
  private final Set<String> outOfService = new HashSet<>();
  private final Set<String> towardsLimit = new HashSet<>();
  private final Set<String> heard = new HashSet<>();
  private final Set<String> missed = new HashSet<>();
  private final Map<String, Set<String>> membersBySymptom = new HashMap<>();
  private final Map<String, String> homes = new HashMap<>();
  private final Map<String, Instant> orders = new LinkedHashMap<>();
  private final Map<String, Instant> disruptions = new LinkedHashMap<>();
  private @Nullable Instant schedulerAnsweredAt;
  private AutomationSwitch automation;
  private Duration talliedAt;
  private double gpuSecondsOut;

  /**
   * A tally of these nodes.
   *
   * @param schedulerStaleAfter null if there is no scheduler
   */
  FleetCounts(
      Map<String, NodeState> nodes,
      AutomationSwitch automation,
      @Nullable Duration schedulerStaleAfter,
      Clock clock) {
    this.nodes = nodes;
    this.automation = automation;
    this.schedulerStaleAfter = schedulerStaleAfter;
    this.clock = clock;
    this.talliedAt = clock.monotonic();
  }

  void count(NodeState node) {
    mark(outOfService, node, node.isOutOfService());
    mark(towardsLimit, node, node.countsTowardsLimit());
    mark(heard, node, node.isUp());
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
            && node.passing().away() == null
            && !node.isOutOfService()
            && !node.isBeingWorkedOn()
            && node.standing().map(SchedulerStatus::known).orElse(true));
    HealingRecord past = node.stored().past();
    Stream.concat(past.flaps().keySet().stream(), past.offences().keySet().stream())
        .forEach(part -> {
          if (past.parts().containsValue(part)) {
            homes.put(part, node.name());
          } else {
            homes.putIfAbsent(part, node.name());
          }
        });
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

  int allOutOfService() {
    return outOfService.size();
  }

  void remove(String node) {
    Stream.of(outOfService, towardsLimit, heard, missed).forEach(names -> names.remove(node));
    leaveIncidents(node);
    homes.values().removeIf(node::equals);
  }

  /** A repair counts from its order. One that was refused disrupted nothing. */
  void count(Repair repair) {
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
    Instant oldest = clock.now().minus(window);
    moments.values().removeIf(at -> !at.isAfter(oldest));
    return moments.size();
  }

  void schedulerAnswered(boolean answered) {
    schedulerAnsweredAt = answered ? clock.now() : null;
  }

  /**
   * Adds the time since the last call for each GPU that is out of service, and returns the total.
   */
  double tallyGpuSecondsOut() {
    Duration now = clock.monotonic();
    int gpus =
        outOfService.stream()
            .mapToInt(name -> requireNonNull(nodes.get(name)).stored().inventory().gpus().size())
            .sum();
    gpuSecondsOut += gpus * (now.minus(talliedAt).toMillis() / 1000.0);
    talliedAt = now;
    return gpuSecondsOut;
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
    return schedulerStaleAfter == null
        ? StepContext.Link.NONE
        : schedulerAnsweredAt != null
                && schedulerAnsweredAt.plus(schedulerStaleAfter).isAfter(clock.now())
            ? StepContext.Link.UP
            : StepContext.Link.DOWN;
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
  public Optional<NodeState> formerHome(String part) {
    return Optional.ofNullable(homes.get(part))
        .map(nodes::get)
        .filter(node ->
            node.stored().past().flaps().containsKey(part)
                || node.stored().past().offences().containsKey(part));
  }
}
