package io.rackmedic.agent.selftest;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.agent.host.NvmlLibrary;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/**
 * Tests one GPU and prints one result. It has a process to itself: a driver's crash or hang then
 * costs the agent nothing.
 */
public final class SelfTest {
  /** Begins the line that holds the result. */
  public static final String RESULT = "result ";

  /** The fact that says how wide the GPU's PCIe link was under the test's load. */
  public static final String PCIE_LANES = "pcieLanes";

  private static final Duration THOROUGH = Duration.ofMinutes(1);

  /** Makes the data wrong on purpose, to show that the check notices. */
  public enum Drill implements Word {
    NONE,
    MEMORY,
    COMPUTE
  }

  private final String pci;
  private final long startedAt = System.nanoTime();
  private TestResult result;

  private SelfTest(String pci) {
    this.pci = pci;
    this.result = TestResult.of(TestKind.GPU, pci, TestVerdict.UNKNOWN, "");
  }

  /** The host's root, the GPU's address, the level, the share of memory and the drill. */
  public static void main(String[] args) {
    var test = new SelfTest(args[1]);
    try {
      test.run(
          Path.of(args[0]),
          Word.parse(GpuLevel.class, args[2]),
          Double.parseDouble(args[3]),
          Word.parse(Drill.class, args[4]));
    } catch (IOException e) {
      test.result = endedBy(e, test.result);
    }
    System.out.println(RESULT + Json.write(test.result));
  }

  /** Only some of CUDA's errors are the GPU's fault. */
  public static TestResult endedBy(IOException error, TestResult result) {
    boolean blamesGpu = error instanceof Cuda.CallException call && call.blamesGpu();
    return result.judged(blamesGpu ? TestVerdict.FAILED : TestVerdict.UNKNOWN, Texts.reason(error));
  }

  private void run(Path root, GpuLevel level, double share, Drill drill) throws IOException {
    NvmlLibrary nvml = NvmlLibrary.at(root);
    boolean migInstance =
        System.getenv().getOrDefault("CUDA_VISIBLE_DEVICES", "").startsWith("MIG-");
    Optional<String> occupied = nvml.whyNotIdle(pci, migInstance);
    if (occupied.isPresent()) {
      conclude(TestVerdict.UNKNOWN, "not tested: " + occupied.get());
      return;
    }
    var cuda = new Cuda(root, migInstance ? null : pci);
    DeviceQuery.facts(cuda).forEach((name, value) -> result = result.with(name, value));
    cuda.load(TextFiles.resource(SelfTest.class, "kernels.ptx"));
    var compute = new ComputeTest(cuda);
    var memory = new MemoryTest(cuda, share);
    result = result.with(Figure.TESTED_BYTES, (double) memory.bytes());
    Optional<String> fault;
    int round = 0;
    do {
      fault = memory.run(round++, drill == Drill.MEMORY);
      fault = fault.isPresent() ? fault : compute.run(drill == Drill.COMPUTE);
    } while (fault.isEmpty()
        && level == GpuLevel.THOROUGH
        && System.nanoTime() - startedAt < THOROUGH.toNanos());
    fault =
        fault.isPresent()
            ? fault
            : new CopyTest(cuda, memory)
                .run((figure, value) -> result = result.with(figure, value));
    if (fault.isEmpty()) {
      // The copies have just woken the link.
      nvml.pcieLanes(pci).ifPresent(lanes -> result = result.with(PCIE_LANES, lanes.toString()));
    }
    conclude(
        fault.isPresent() ? TestVerdict.FAILED : TestVerdict.PASSED,
        (drill == Drill.NONE ? "" : "drill: ")
            + fault.orElse(
                String.format(
                    Locale.ROOT,
                    "%.1f GiB of memory read back correctly, and every computation was correct",
                    memory.bytes() / 0x1p30)));
  }

  private void conclude(TestVerdict verdict, String summary) {
    result = result.judged(verdict, summary);
  }
}
