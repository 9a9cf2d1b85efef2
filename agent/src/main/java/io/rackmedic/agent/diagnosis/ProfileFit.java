package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.Requirement;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a snapshot against a profile. */
public final class ProfileFit {
  public static final String CHECK = "profile";

  private ProfileFit() {}

  public static List<Requirement> requirements(Profile profile, Snapshot snapshot) {
    Inventory inventory = Description.inventory(snapshot);
    List<Gpu> gpus =
        snapshot
            .find(PciBus.class)
            .map(bus ->
                inventory.gpus().stream()
                    .filter(gpu ->
                        bus.gpus().stream()
                            .noneMatch(device ->
                                device.address().equals(gpu.pci())
                                    && (!device.servesHost()
                                        || Boolean.FALSE.equals(device.answers()))))
                    .toList())
            .orElse(null);
    var nvlinks = new HashMap<String, Integer>();
    inventory.gpus().stream()
        .filter(gpu -> !gpu.vendor().equals("nvidia"))
        .forEach(gpu -> nvlinks.put(gpu.pci(), 0));
    snapshot.find(NvmlReading.class).stream()
        .flatMap(nvml -> nvml.gpus().stream())
        .filter(gpu ->
            gpu.code() == NvmlCode.SUCCESS && !gpu.failed().contains(NvmlValue.NVLINKS_ACTIVE))
        .forEach(gpu -> nvlinks.put(gpu.pci(), gpu.activeNvlinks()));
    Set<String> modules =
        snapshot
            .find(Modules.class)
            .map(found ->
                Stream.concat(found.listed().stream(), found.watched().stream())
                    .collect(Collectors.toSet()))
            .orElse(null);
    return profile.holdAgainst(
        new NodeFacts(
            gpus,
            nvlinks,
            snapshot.find(RdmaPorts.class).isPresent() ? inventory.ports() : null,
            inventory.versions(),
            modules));
  }

  /**
   * Adds a finding for each line that is not met, and a blind spot for each that cannot be told.
   */
  public static Assessment addTo(Assessment assessment, List<Requirement> requirements) {
    var verdict = new Verdict(CHECK);
    for (Requirement line : requirements) {
      switch (line.status()) {
        case UNMET ->
            verdict.raise(
                FindingKind.PROFILE_UNMET,
                Severity.DEGRADED,
                line.key(),
                "needed " + line.needed() + ", found " + line.found(),
                "Keep this work off the node, or bring the node up to the profile.");
        case UNKNOWN ->
            verdict.cannotTell(line.key(), "the profile's " + line.key() + " cannot be checked");
        case MET -> {}
      }
    }
    return new Assessment(
        Finding.worstOfEach(
            Stream.concat(assessment.findings().stream(), verdict.findings().stream()).toList()),
        Stream.concat(assessment.blindSpots().stream(), verdict.blindSpots().stream()).toList());
  }
}
