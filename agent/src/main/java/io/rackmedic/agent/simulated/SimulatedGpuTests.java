package io.rackmedic.agent.simulated;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.burn.Burn;
import io.rackmedic.agent.nccl.AllReduce;
import io.rackmedic.agent.selftest.CopyMatrix;
import io.rackmedic.agent.selftest.PeerCopies;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Stand-ins for the children that test GPUs. They answer at once, with an H100's figures. */
public final class SimulatedGpuTests {
  private final String node;
  private final DoubleSupplier slowestPort;
  private final Map<String, String> faults = new HashMap<>();
  private final Map<String, Double> computeShares = new HashMap<>();
  private final Set<String> wrongUnderLoad = new HashSet<>();

  SimulatedGpuTests(String node, DoubleSupplier slowestPort) {
    this.node = node;
    this.slowestPort = slowestPort;
  }

  /** Makes its self-test fail. */
  public void fail(String pci, String fault) {
    faults.put(pci, fault);
  }

  /** Makes only its burn fail. */
  public void errUnderLoad(String pci) {
    wrongUnderLoad.add(pci);
  }

  public void throttle(String pci, double share) {
    computeShares.put(pci, share);
  }

  public void mend(String pci) {
    faults.remove(pci);
    wrongUnderLoad.remove(pci);
    computeShares.remove(pci);
  }

  String answer(List<String> arguments) {
    String child = arguments.getFirst();
    Object answer;
    if (child.equals(Burn.class.getName())) {
      answer = burn(arguments.get(1), Long.parseLong(arguments.get(2)));
    } else if (child.equals(PeerCopies.class.getName())) {
      answer = copies(arguments.subList(2, arguments.size()));
    } else if (child.equals(AllReduce.class.getName())) {
      answer = allReduce(arguments.get(1));
    } else {
      answer = selfTest(arguments.get(1));
    }
    return SelfTest.RESULT + Json.write(answer);
  }

  /** No two parts are quite alike, and each is the same every time. */
  private double about(double usual, String part) {
    return usual * new SplittableRandom(Objects.hash(node, part, usual)).nextDouble(0.985, 1.015);
  }

  private static TestResult result(TestKind kind, String device, @Nullable String fault) {
    return TestResult.of(
            kind,
            device,
            fault == null ? TestVerdict.PASSED : TestVerdict.FAILED,
            "simulated: " + requireNonNullElse(fault, "nothing was wrong"))
        .with(TestResult.MODEL, SimulatedGpus.MODEL);
  }

  private TestResult selfTest(String pci) {
    TestResult result =
        result(TestKind.GPU, pci, faults.get(pci))
            .with("computeCapability", "9.0")
            .with("multiprocessors", "132")
            .with("ecc", "yes")
            .with("cuda", "12.4");
    return faults.containsKey(pci)
        ? result
        : result
            .with(Figure.TESTED_BYTES, 70 * 0x1p30)
            .with(Figure.DEVICE_TO_DEVICE, about(3000, pci))
            .with(Figure.HOST_TO_DEVICE, about(50, pci))
            .with(Figure.DEVICE_TO_HOST, about(52, pci));
  }

  private TestResult burn(String pci, long seconds) {
    if (wrongUnderLoad.contains(pci)) {
      return result(TestKind.BURN, pci, "3 wrong results, on multiprocessor 87");
    }
    double share = computeShares.getOrDefault(pci, 1.0);
    return result(TestKind.BURN, pci, null)
        .with(TestResult.KERNEL, "wgmma")
        .with(Figure.TERAFLOPS, about(820, pci) * share)
        .with(Figure.WATTS, about(688, pci))
        .with(Figure.LIMIT_WATTS, 700)
        .with(Figure.MEGAHERTZ, about(1600, pci) * share)
        .with(Figure.HIGHEST_CELSIUS, Math.rint(about(72, pci) / share))
        .with(Figure.SECONDS, (double) seconds);
  }

  private CopyMatrix copies(List<String> gpus) {
    return new CopyMatrix(
        SimulatedGpus.MODEL,
        gpus.stream()
            .map(from ->
                new CopyMatrix.Row(
                    gpus.stream().map(to -> from.equals(to) ? 0 : (int) about(396, from)).toList(),
                    0,
                    gpus.size() - 1,
                    18,
                    0,
                    0))
            .toList(),
        null,
        List.of());
  }

  /** Each node tells the speed that it alone would allow. */
  private TestResult allReduce(String json) {
    AllReduce.Order order;
    try {
      order = Json.read(json, AllReduce.Order.class);
    } catch (MalformedException e) {
      throw new IllegalArgumentException(json, e);
    }
    double speed =
        switch (order.path()) {
          case WITHIN_NODE -> 470;
          case THROUGH_ADAPTERS -> 48 * slowestPort.getAsDouble();
          case ACROSS_NODES, ALL_NODES -> 390 * slowestPort.getAsDouble();
        };
    int ranks = order.gpus().size() * (order.group() == null ? 1 : order.group().nodes());
    return result(TestKind.NCCL, order.path().word(), null)
        .with(TestResult.SETUP, Texts.count(ranks, "rank") + ", a simulated NCCL")
        .with(Figure.BUS_BANDWIDTH, about(speed, "nccl"));
  }
}
