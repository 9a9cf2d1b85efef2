package io.rackmedic.collector.document;

import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The plots of an acceptance: one for each figure and each group of peers. */
final class AcceptancePlots {
  private record Subject(TestKind test, Figure figure, String title) {}

  private static final List<Subject> SUBJECTS =
      List.of(
          new Subject(TestKind.BURN, Figure.TERAFLOPS, "Burn: speed"),
          new Subject(TestKind.BURN, Figure.HIGHEST_CELSIUS, "Burn: highest temperature"),
          new Subject(TestKind.BURN, Figure.WATTS, "Burn: power"),
          new Subject(TestKind.BURN, Figure.MEGAHERTZ, "Burn: clock"),
          new Subject(TestKind.GPU, Figure.DEVICE_TO_DEVICE, "Copies within a GPU"),
          new Subject(TestKind.GPU, Figure.HOST_TO_DEVICE, "Copies from the host"),
          new Subject(TestKind.GPU, Figure.DEVICE_TO_HOST, "Copies to the host"),
          new Subject(TestKind.COPIES, Figure.PEER_COPIES, "Copies between GPUs"),
          new Subject(TestKind.LINK, Figure.SHARE_OF_RATE, "Ports: share of their rate"),
          new Subject(TestKind.LINK, Figure.WRITE_LATENCY, "Ports: latency"),
          new Subject(TestKind.NCCL, Figure.BUS_BANDWIDTH, "NCCL's bus bandwidth,"));

  private AcceptancePlots() {}

  static List<Plot> of(AcceptanceReport report) {
    return SUBJECTS.stream().flatMap(subject -> plots(report, subject)).toList();
  }

  private static Stream<Plot> plots(AcceptanceReport report, Subject subject) {
    var byGroup = new LinkedHashMap<String, List<Plot.Point>>();
    for (AcceptanceReport.Node node : report.nodes()) {
      for (TestResult result : node.results()) {
        result
            .figure(subject.figure())
            .filter(_ -> result.is(subject.test()))
            .ifPresent(value ->
                byGroup
                    .computeIfAbsent(result.peerGroup(), _ -> new ArrayList<>())
                    .add(new Plot.Point(node.name(), result.device(), result.verdict(), value)));
      }
    }
    boolean isSpeed = subject.test().speed().equals(Optional.of(subject.figure()));
    // A group begins with its test, which the title has said, and for NCCL with the path.
    return byGroup.entrySet().stream()
        .map(group ->
            Plot.of(
                subject.title()
                    + (subject.test() == TestKind.NCCL
                        ? " " + group.getValue().getFirst().device().replace('-', ' ')
                        : ""),
                group.getKey().replaceFirst("^[^,]*(, )?", ""),
                subject.figure(),
                group.getValue(),
                isSpeed ? report.peers().getOrDefault(group.getKey(), List.of()) : List.of()));
  }
}
