package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.job.NodeDirectory;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.text.Hostlist;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a running job's readings say, and NCCL. */
record LiveReport(List<Suspect> suspects, List<String> notes, boolean hangs) {
  static final LiveReport NONE = new LiveReport(List.of(), List.of(), false);

  private static final Set<String> LOOPBACK = Set.of("127.0.0.1", "::1");

  /**
   * One look at the job.
   *
   * @param nccl absent if it was not asked
   */
  record Look(JobSample sample, @Nullable Told nccl) {}

  /** NCCL's status, and the node that was asked. */
  record Told(String node, NcclStatus status) {}

  /** With one look, only what needs no time to show. */
  static LiveReport of(
      Look first, @Nullable Look second, NodeDirectory directory, FleetView fleet) {
    JobSample before = first.sample();
    JobSample after = second == null ? before : second.sample();
    var suspects = new ArrayList<Suspect>();
    var notes = new ArrayList<String>();
    SlowGpus.between(before, after).forEach(suspects::add);
    SlowLinks.between(before, after).forEach(suspects::add);
    if (!after.unread().isEmpty()) {
      notes.add(
          "The job's GPUs on "
              + Hostlist.compress(after.unread())
              + " were not compared: the agent is silent, or cannot tell them from another job's.");
    }
    if (second == null) {
      notes.add("The job was looked at only once, which shows neither a hang nor rising errors.");
      return new LiveReport(suspects, notes, false);
    }
    Optional<Hang> hang = Hang.between(before, after);
    hang.ifPresent(found -> {
      notes.add(found.describe());
      found.suspects().forEach(suspects::add);
    });
    if (!Hang.canBeSeenIn(after)) {
      notes.add("Its GPUs report no tensor or memory activity, so only NCCL can show a hang.");
    }
    List<NcclStatus.Rank> stuck = stuck(first.nccl(), second.nccl(), notes);
    for (NcclStatus.Rank rank : stuck) {
      Optional<String> node =
          LOOPBACK.contains(rank.host()) && second.nccl() != null
              ? Optional.of(second.nccl().node())
              : directory.find(rank.host()).map(NodeDirectory.Place::node);
      node.ifPresentOrElse(
          name ->
              suspects.add(
                  Suspect.of(
                      name, gpuOf(name, rank, fleet), Confidence.HINT, describe(rank) + ".")),
          () ->
              notes.add(
                  describe(rank)
                      + ". It is on "
                      + rank.host()
                      + ", which is no address of the job's nodes."));
    }
    // While a GPU still computes, the others may simply be waiting for it.

    return new LiveReport(
        suspects, notes, hang.isPresent() || (!stuck.isEmpty() && !Hang.showsWork(after)));
  }

  /** Counts differ all the time in a job that runs. Only those that stand still matter. */
  private static List<NcclStatus.Rank> stuck(
      @Nullable Told first, @Nullable Told second, List<String> notes) {
    if (first == null || second == null) {
      return List.of();
    }
    String problem =
        second.status().problem() != null ? second.status().problem() : first.status().problem();
    List<NcclStatus.Rank> stuck =
        second.status().stragglers().stream()
            .filter(rank -> first.status().stragglers().stream().anyMatch(rank::standsAt))
            .toList();
    notes.add(
        problem != null
            ? "NCCL's status port on " + second.node() + " could not be asked: " + problem + "."
            : stuck.isEmpty()
                ? "NCCL reports no rank that stays behind."
                : "What NCCL reports is a hint: the job's owner can make its status port say"
                    + " anything.");
    return stuck;
  }

  private static @Nullable String gpuOf(String node, NcclStatus.Rank rank, FleetView fleet) {
    return fleet.find(node).stream()
        .flatMap(view -> view.gpus().stream())
        .filter(gpu -> Integer.valueOf(rank.gpu()).equals(gpu.index()))
        .map(Gpu::pci)
        .findFirst()
        .orElse(null);
  }

  private static String describe(NcclStatus.Rank rank) {
    return "NCCL says that rank %d (process %d) %s"
        .formatted(
            rank.rank(),
            rank.pid(),
            rank.launched() == null
                ? "does not answer"
                : "stays at operation "
                    + rank.launched()
                    + ", while others have launched "
                    + rank.mostLaunched());
  }
}
