package io.rackmedic.app.simulation;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.trial.Figure;
import io.rackmedic.core.trial.LinkEnd;
import io.rackmedic.core.trial.TestKind;
import io.rackmedic.core.trial.TestResult;
import io.rackmedic.core.trial.TestVerdict;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What a model node has, and what is wrong with it. */
final class Hardware {
  static final String GPU = "0000:18:00.0";
  static final String SUSPECT_PORT = "mlx5_0/1";

  final String name;
  final Map<Fault.Kind, Fault> faults = new EnumMap<>(Fault.Kind.class);
  boolean switchIsDead;
  boolean blind;
  private final Inventory whole;
  private final Inventory cut;

  Hardware(int number) {
    name = "n" + number;
    whole = inventory(number, "ACTIVE");
    cut = inventory(number, "DOWN");
  }

  private static Inventory inventory(int number, String state) {
    return new Inventory(
        List.of(
            new Gpu(
                GPU, "nvidia", "H100", "sm_90", "GPU-" + number, null, null, 0, null, "nvidia")),
        List.of(port(number, 0, state), port(number, 1, "ACTIVE"), port(number, 2, "ACTIVE")),
        Map.of(),
        new Traits(Set.of(GPU), true, Map.of(), Set.of(), Map.of()));
  }

  private static Port port(int node, int index, String state) {
    return new Port(
        "mlx5_" + index,
        1,
        state,
        null,
        state.equals("ACTIVE") ? BigDecimal.valueOf(400) : null,
        "InfiniBand",
        1 + node * 4 + index,
        1,
        null,
        null,
        Integer.toHexString(node * 16 + index),
        null);
  }

  boolean isPortDown() {
    return switchIsDead || faults.containsKey(Fault.Kind.PORT_DOWN);
  }

  Inventory inventory() {
    return isPortDown() ? cut : whole;
  }

  /** A blind node keeps telling of what it saw last. */
  List<Finding> findings(List<Finding> before) {
    Stream<Finding> seen =
        Stream.concat(
            faults.keySet().stream().map(kind -> kind.finding).filter(Objects::nonNull),
            Stream.of(Fault.Kind.PORT_DOWN.finding).filter(_ -> switchIsDead));
    return FindingChanges.between(
            before,
            seen.filter(finding -> !BlindSpot.hides(blindSpots(), finding)).distinct().toList(),
            blindSpots())
        .open();
  }

  List<BlindSpot> blindSpots() {
    return blind
        ? List.of(
            new BlindSpot("kernel-log", null, "cannot be read"),
            new BlindSpot("nvml", null, "cannot be read"))
        : List.of();
  }

  TestResult test(LinkEnd end) {
    TestResult result =
        TestResult.of(TestKind.LINK, end.name(), TestVerdict.PASSED, "")
            .with(Figure.WRITE_GBPS, 390)
            .with(Figure.READ_GBPS, 390);
    return end.name().equals(SUSPECT_PORT)
            && (isPortDown() || faults.containsKey(Fault.Kind.FLAPPING))
        ? result.judged(TestVerdict.FAILED, "link_downed rose").with(TestResult.OWN_FAULT, "yes")
        : result;
  }

  TestResult testGpu() {
    return TestResult.of(
        TestKind.GPU,
        GPU,
        faults.containsKey(Fault.Kind.MISMATCH)
            ? TestVerdict.UNKNOWN
            : faults.containsKey(Fault.Kind.XID) ? TestVerdict.FAILED : TestVerdict.PASSED,
        "");
  }
}
