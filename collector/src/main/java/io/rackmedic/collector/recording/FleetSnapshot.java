package io.rackmedic.collector.recording;

import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The first part of a snapshot. The nodes follow in parts of their own.
 *
 * @param continues whether the entries before it lead to this very state, as they do not after a
 *     restart, so that a replay which has read them can pass over it
 * @param addresses of the nodes that are connected
 * @param steady the nodes whose heartbeats are coming in on time
 */
public record FleetSnapshot(
    Instant at,
    boolean continues,
    long heartbeatMillis,
    Conditions conditions,
    Map<String, String> addresses,
    Set<String> steady,
    Shared shared) {
  /**
   * The state that belongs to no single node.
   *
   * @param suspected what the last comparison with profiles and peers found, by node
   */
  public record Shared(
      AutomationSwitch automation,
      Instant lastTickAt,
      Counts counts,
      OpenIncidents incidents,
      Map<String, Set<Finding.Key>> suspected,
      Loans loans) {}

  /**
   * What the fleet's limits count.
   *
   * @param orders when each recent repair was ordered, by its id
   * @param disruptions the same for the disruptive ones
   * @param homes the node that has the score of each part
   */
  public record Counts(
      Map<String, Instant> orders, Map<String, Instant> disruptions, Map<String, String> homes) {}

  /**
   * The incidents, and how far the fleet is back after the collector's last start or stall.
   *
   * @param calmSince by an incident's id, since when too few nodes have been in it
   * @param opened how many this collector has opened
   */
  public record OpenIncidents(
      List<Incident> open,
      Map<String, Instant> calmSince,
      long opened,
      Instant watchedSince,
      Instant leftAt,
      Instant backAt,
      Instant lastReturnAt,
      long unheard) {}

  /** For how long each node's treatments have borrowed partners on that day. */
  public record Loans(Instant day, Map<String, Long> millis) {}
}
