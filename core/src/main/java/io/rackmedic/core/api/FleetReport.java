package io.rackmedic.core.api;

import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code GET report}. docs/reports.md has the definitions.
 *
 * @param since the start that was asked for, or the first record if that is later
 * @param availability the share of node-hours in service; absent if no node was known
 * @param phases all of them, in a fixed order
 * @param days the loss on each day of the range, by UTC
 * @param definitions what the figures mean, in words
 */
public record FleetReport(
    Instant since,
    Instant until,
    int nodes,
    double nodeHours,
    double gpuHours,
    double lostNodeHours,
    double lostGpuHours,
    @Nullable Double availability,
    Failures failures,
    List<Loss> causes,
    List<Loss> phases,
    List<Loss> worstNodes,
    List<Loss> worstParts,
    List<Day> days,
    int jobsHit,
    List<HitJob> latestJobs,
    List<String> definitions) {

  /** What a node that is out of service waits for. */
  public enum Phase implements Word {
    /** Its last jobs to end. */
    JOB,
    /** Nothing: it is being repaired, upgraded or tested. */
    WORK,
    PERSON,
    PART
  }

  /**
   * The failures, and how long they took. A figure with no failure behind it is absent.
   *
   * @param began how many began in the range
   * @param nodeHoursBetween hours in service for each of those
   * @param fleetHoursBetween the length of the range for each of those
   * @param ended how many ended in the range with the node back in service
   * @param healedAlone how many of those no person took part in
   */
  public record Failures(
      int began,
      @Nullable Double nodeHoursBetween,
      @Nullable Double fleetHoursBetween,
      int ended,
      int healedAlone,
      @Nullable Double medianHoursToRepair,
      @Nullable Double meanHoursToRepair,
      @Nullable Double longestHoursToRepair) {}

  /** The time that one cause, phase, node or part has cost, and the failures that began with it. */
  public record Loss(String name, double gpuHours, double nodeHours, int failures) {}

  /** The GPU-hours lost on one day, by phase. */
  public record Day(String day, double job, double work, double person, double part) {}

  /** A job that was on a node while that had failed. */
  public record HitJob(String job, String node, String cause, Instant at) {}
}
