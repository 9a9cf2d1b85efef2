package io.rackmedic.agent.burn;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.agent.host.NvmlLibrary;
import io.rackmedic.agent.selftest.DeviceQuery;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Burns one GPU and prints one result. Like the self-test, it has a process to itself. */
public final class Burn {
  /** In place of a kernel's name: the fastest that the GPU can run. */
  public static final String FASTEST = "auto";

  /** Long enough to hide the gap between launches, and too short for a display's watchdog. */
  private static final Duration LAUNCH_LASTS = Duration.ofMillis(200);

  private static final Duration READ_EVERY = Duration.ofSeconds(1);

  private final String pci;
  private TestResult result;

  private Burn(String pci) {
    this.pci = pci;
    this.result = TestResult.of(TestKind.BURN, pci, TestVerdict.UNKNOWN, "");
  }

  /** The host's root, the GPU's address, the seconds, the kernel, and whether it is a drill. */
  public static void main(String[] args) {
    var burn = new Burn(args[1]);
    try {
      burn.run(
          Path.of(args[0]),
          Duration.ofSeconds(Long.parseLong(args[2])),
          args[3],
          Boolean.parseBoolean(args[4]));
    } catch (IOException e) {
      burn.result = SelfTest.endedBy(e, burn.result);
    }
    System.out.println(SelfTest.RESULT + Json.write(burn.result));
  }

  private void run(Path root, Duration duration, String wanted, boolean drill) throws IOException {
    NvmlLibrary nvml = NvmlLibrary.at(root);
    Optional<String> occupied = nvml.whyNotIdle(pci, false);
    if (occupied.isPresent()) {
      throw new IOException("not tested: " + occupied.get());
    }
    var cuda = new Cuda(root, pci);
    DeviceQuery.facts(cuda).forEach((name, value) -> result = result.with(name, value));
    BurnKernel kernel = choose(wanted, DeviceQuery.capability(cuda), cuda.driverVersion());
    result = result.with(TestResult.KERNEL, kernel.word());
    var load = new BurnLoad(cuda, kernel, DeviceQuery.multiprocessors(cuda));
    var readings = new BurnReadings(nvml.read(pci));
    Thread watch = Thread.ofPlatform().daemon().start(() -> watch(nvml, readings));
    try {
      if (drill) {
        load.flipOneBit();
      }
      Optional<String> fault = keepBusy(load, duration);
      watch.interrupt();
      if (fault.isEmpty() && !load.findsAFlippedBit()) {
        fault = Optional.of("the GPU did not find a wrong bit that was planted in its data");
      }
      result =
          result.judged(
              fault.isPresent() ? TestVerdict.FAILED : TestVerdict.PASSED,
              (drill ? "drill: " : "") + fault.orElse("every result was correct"));
    } finally {
      result = readings.judge(result);
    }
  }

  private static BurnKernel choose(String wanted, int capability, int cuda) throws IOException {
    return Stream.of(BurnKernel.values())
        .filter(kernel -> wanted.equals(FASTEST) || wanted.equals(kernel.word()))
        .filter(kernel -> kernel.runsOn(capability, cuda))
        .findFirst()
        .orElseThrow(() ->
            new IOException(
                "not tested: this GPU or its driver cannot run the kernel '" + wanted + "'"));
  }

  /** It stops at the first launch that goes wrong. */
  private Optional<String> keepBusy(BurnLoad load, Duration duration) throws IOException {
    long start = System.nanoTime();
    long now = start;
    long rounds = 1;
    while (now - start < duration.toNanos()) {
      long launchedAt = now;
      Optional<String> fault = load.run(rounds);
      now = System.nanoTime();
      result = result.with(Figure.SECONDS, (double) (now - start) / 1e9);
      if (fault.isPresent()) {
        return fault;
      }
      rounds *= now - launchedAt < LAUNCH_LASTS.toNanos() ? 2 : 1;
    }
    result = result.with(Figure.TERAFLOPS, load.operations() / (double) (now - start) / 1000);
    return Optional.empty();
  }

  /** On a thread of its own, so that a slow answer leaves the GPU no pause. */
  private void watch(NvmlLibrary nvml, BurnReadings readings) {
    try {
      // NVML's power is the mean of the last second.
      Thread.sleep(READ_EVERY);
      while (!Thread.interrupted()) {
        Thread.sleep(READ_EVERY);
        readings.take(nvml.read(pci));
      }
    } catch (InterruptedException e) {
      // The burn is over.
    }
  }
}
