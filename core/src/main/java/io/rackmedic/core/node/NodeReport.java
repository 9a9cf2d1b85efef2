package io.rackmedic.core.node;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Bounds;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a node but its readings, as of now.
 *
 * @param limitations what this agent can never do, such as repairs without root
 * @param refusals why it would now refuse an action, by the action's title
 * @param busyWith the id of a command that is running, or after which readings are not yet fresh
 * @param working whether the readings suggest a job; only the agent's refusal is proof
 * @param users the jobs' processes on the GPUs and adapters; present only while the node knows that
 *     it is drained
 * @param localHold one that was set on the node itself
 * @param jobsOnFailedGpus by PCI address; absent if there is none
 */
public record NodeReport(
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    Inventory inventory,
    Baseline baseline,
    List<String> limitations,
    Map<String, String> refusals,
    @Nullable String busyWith,
    @Nullable Boolean working,
    @Nullable List<String> users,
    @Nullable Hold localHold,
    @Nullable Map<String, List<String>> jobsOnFailedGpus) {
  public static final NodeReport EMPTY =
      new NodeReport(
          List.of(),
          List.of(),
          Inventory.EMPTY,
          Baseline.EMPTY,
          List.of(),
          Map.of(),
          null,
          null,
          null,
          null);

  public NodeReport(
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      Inventory inventory,
      Baseline baseline,
      List<String> limitations,
      Map<String, String> refusals,
      @Nullable String busyWith,
      @Nullable Boolean working,
      @Nullable List<String> users,
      @Nullable Hold localHold) {
    this(
        findings,
        blindSpots,
        inventory,
        baseline,
        limitations,
        refusals,
        busyWith,
        working,
        users,
        localHold,
        null);
  }

  public NodeReport {
    jobsOnFailedGpus =
        jobsOnFailedGpus == null || jobsOnFailedGpus.isEmpty()
            ? null
            : boundedJobs(jobsOnFailedGpus);
    findings = Bounds.first(findings, 4096);
    blindSpots = bounded(blindSpots);
    limitations = Bounds.texts(limitations, 64, 600);
    refusals = Bounds.texts(refusals, 64, 2000);
    busyWith = Bounds.optionalName(busyWith);
    users = users == null ? null : Bounds.texts(users, 256, 600);
  }

  public List<String> jobsOn(String failedGpu) {
    return jobsOnFailedGpus == null
        ? List.of()
        : jobsOnFailedGpus.getOrDefault(failedGpu, List.of());
  }

  private static Map<String, List<String>> boundedJobs(Map<String, List<String>> byGpu) {
    var kept = new TreeMap<>(Bounds.byName(byGpu, 64));
    kept.replaceAll((_, jobs) -> Bounds.texts(jobs, 64, 320));
    return Collections.unmodifiableMap(kept);
  }

  /** Too many become one for each check, so that nothing that is unseen counts as cleared. */
  private static List<BlindSpot> bounded(List<BlindSpot> spots) {
    return spots.size() <= 512
        ? spots
        : spots.stream()
            .map(BlindSpot::check)
            .distinct()
            .limit(512)
            .map(check -> new BlindSpot(check, null, "too many devices cannot be read"))
            .toList();
  }
}
