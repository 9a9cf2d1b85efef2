package io.rackmedic.collector.testing;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What an all-reduce must reach: a profile's floor where there is one, and else most of its peers'
 * speed.
 *
 * @param asked the profile that came with the request
 */
record NcclStandard(Nodes fleet, Profile asked) {
  Optional<Double> floor(String node, NcclPath path) {
    return Stream.concat(Stream.of(asked), fleet.site().profilesOf(node).stream())
        .flatMap(profile -> Stream.ofNullable(profile.ncclFloors().get(path)))
        .max(Comparator.naturalOrder());
  }

  Optional<String> whySlow(String node, NcclPath path, TestResult result, FleetSpeeds peers) {
    Optional<Double> floor = floor(node, path);
    return floor.isEmpty()
        ? peers.whySlow(result)
        : result
            .speed()
            .filter(speed -> speed < floor.get())
            .map(speed ->
                "it reached %s, and the profile asks for %s"
                    .formatted(
                        Figure.BUS_BANDWIDTH.format(speed),
                        Figure.BUS_BANDWIDTH.format(floor.get())));
  }

  /**
   * Peers are no help where all have fallen back to TCP, and a pass must say when nothing was
   * compared.
   */
  TestResult ofOneThatPassed(String node, NcclPath path, TestResult result, FleetSpeeds peers) {
    if (result.speed().isEmpty() || floor(node, path).isPresent()) {
      return result;
    }
    double speed = result.speed().get();
    double port =
        PortSelection.subjects(fleet.find(node).orElseThrow(), List.of()).stream()
                .mapToDouble(PortAt::dataRate)
                .max()
                .orElse(0)
            / 8;
    if (path != NcclPath.WITHIN_NODE && speed < port / 2) {
      return result.judged(
          TestVerdict.DOUBTFUL,
          "it reached %s, where one port alone carries %s. NCCL may not be using RDMA: see 'nccl.environment'."
              .formatted(Figure.BUS_BANDWIDTH.format(speed), Figure.BUS_BANDWIDTH.format(port)));
    }
    return peers.usual(result).isPresent()
        ? result
        : result.with(
            TestResult.NOTE,
            "its speed was not judged: that takes three nodes alike, or a profile with 'nccl'");
  }
}
