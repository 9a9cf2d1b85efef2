package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.selftest.MigDevices;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Runs the self-test on each NVIDIA GPU in turn, so that their copies do not share the bus, and
 * then the site's probes.
 */
public record GpuTestProcedure(Action.TestGpus test, Probes probes, SelfTest.Drill drill)
    implements Procedure {
  private static final Duration QUICK_DEADLINE = Duration.ofSeconds(90);
  private static final Duration THOROUGH_DEADLINE = Duration.ofMinutes(3);

  private NvidiaTargets targets() {
    return new NvidiaTargets(probes.host().files(), test.gpus());
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    return targets().obstacle();
  }

  @Override
  public void perform(Transcript transcript) throws IOException {

    var results = new ArrayList<TestResult>();
    JobDetector jobs = JobDetector.forNewGpuJobs(probes.host(), probes.clock());
    List<String> chosen = targets().addresses();
    for (String pci : chosen) {
      transcript.doing("testing " + pci + ", GPU " + (results.size() + 1) + " of " + chosen.size());
      Optional<NvidiaDriver.DriverGpu> gpu = targets().inDriver(pci);
      List<String> instances = gpu.map(this::migInstances).orElse(List.of());
      results.add(
          jobs.unlessDisturbed(
              instances.isEmpty()
                  ? testOne(pci, gpu.map(NvidiaDriver.DriverGpu::uuid), jobs, transcript)
                  : testEach(pci, instances, jobs, transcript)));
    }
    results.forEach(result -> transcript.add(PeerSpeeds.COPIES.judge(result, results)));
    transcript.doing("running the site's probes");
    // A probe takes whichever GPUs it likes, so all of them must have been found idle.
    if (test.gpus().isEmpty()
        && results.stream().noneMatch(result -> result.verdict() == TestVerdict.UNKNOWN)) {
      probes.settings().withGpuTest().forEach(name -> probes.run(name, transcript));
    }
  }

  private List<String> migInstances(NvidiaDriver.DriverGpu gpu) {
    if (NvidiaDriverSource.migInstances(probes.host().files(), gpu) == 0) {
      return List.of();
    }
    return probes
        .host()
        .control()
        .start(
            Launch.test(
                Launch.OWN_JAVA,
                List.of(MigDevices.class.getName(), gpu.pci()),
                QUICK_DEADLINE,
                Map.of()))
        .await(() -> false)
        .output()
        .lines()
        .filter(line -> line.startsWith("MIG-"))
        .toList();
  }

  /** CUDA sees one MIG instance at a time. Their speeds are shares, and so compare with nothing. */
  private TestResult testEach(
      String pci, List<String> instances, JobDetector jobs, Transcript transcript) {
    for (String instance : instances) {
      TestResult result = testOne(pci, Optional.of(instance), jobs, transcript);
      if (result.verdict() != TestVerdict.PASSED) {
        return TestResult.of(
            TestKind.GPU, pci, result.verdict(), instance + ": " + result.summary());
      }
    }
    return TestResult.of(
        TestKind.GPU,
        pci,
        TestVerdict.PASSED,
        "memory and computations were correct on " + Texts.count(instances.size(), "MIG instance"));
  }

  private TestResult testOne(
      String pci, Optional<String> uuid, JobDetector jobs, Transcript transcript) {
    BooleanSupplier mustStop = () -> jobs.mustStop(transcript);
    if (mustStop.getAsBoolean()) {
      return TestResult.of(TestKind.GPU, pci, TestVerdict.UNKNOWN, "the test was cancelled");
    }
    Clock clock = probes.clock();
    Duration startedAt = clock.monotonic();
    Running child =
        GpuChild.start(
            probes.host().control(),
            GpuChild.seeingOnly(uuid),
            test.level() == GpuLevel.QUICK ? QUICK_DEADLINE : THOROUGH_DEADLINE,
            List.of(
                SelfTest.class.getName(),
                pci,
                test.level().word(),
                Double.toString(test.memoryShare()),
                drill.word()));
    return new GpuChild(TestKind.GPU, pci, child)
        .await(mustStop, transcript)
        .with(Figure.SECONDS, clock.monotonic().minus(startedAt).toMillis() / 1000.0);
  }
}
