package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.selftest.MigDevices;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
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
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs the self-test on each NVIDIA GPU in turn, so that their copies do not share the bus, and
 * then the site's probes.
 */
public record GpuTestProcedure(Action.TestGpus test, Probes probes, SelfTest.Drill drill)
    implements Procedure {
  private static final Duration QUICK_DEADLINE = Duration.ofSeconds(90);
  private static final Duration THOROUGH_DEADLINE = Duration.ofMinutes(3);

  /** Cards of one model copy within a few percent of each other. */
  private static final double SHARE_OF_ITS_PEERS = 0.8;

  private static final int MIN_PEERS = 3;

  private List<String> addresses() throws IOException {
    HostFiles files = probes.host().files();
    return Stream.concat(
            PciSource.readOnce(files).serving(PciDevice.Kind.NVIDIA_GPU).stream()
                .map(PciDevice::address),
            new NvidiaDriverSource(files).read().gpus().stream().map(NvidiaDriver.DriverGpu::pci))
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    List<String> present = addresses();
    return present.isEmpty()
        ? Optional.of("the node has no NVIDIA GPU, and the self-test supports no other vendor")
        : test.gpus().stream()
            .filter(gpu -> !present.contains(gpu))
            .findFirst()
            .map(gpu ->
                "there is no NVIDIA GPU at "
                    + gpu
                    + "; the node has "
                    + String.join(", ", present));
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    List<NvidiaDriver.DriverGpu> known =
        new NvidiaDriverSource(probes.host().files()).read().gpus();
    var results = new ArrayList<TestResult>();
    JobDetector jobs =
        JobDetector.forNewJobs(probes.host(), DeviceUsers.GPUS.asMatchPredicate(), probes.clock());
    List<String> chosen = test.gpus().isEmpty() ? addresses() : test.gpus();
    for (String pci : chosen) {
      transcript.doing("testing " + pci + ", GPU " + (results.size() + 1) + " of " + chosen.size());
      Optional<NvidiaDriver.DriverGpu> gpu =
          known.stream().filter(each -> each.pci().equals(pci)).findFirst();
      List<String> instances = gpu.map(this::migInstances).orElse(List.of());
      results.add(
          jobs.unlessDisturbed(
              instances.isEmpty()
                  ? testOne(pci, gpu.map(NvidiaDriver.DriverGpu::uuid), jobs, transcript)
                  : testEach(pci, instances, jobs, transcript)));
    }
    results.forEach(result -> transcript.add(besidePeers(result, results)));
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
    BooleanSupplier mustStop = () -> transcript.isCancelled() || jobs.hasSeenJob();
    if (mustStop.getAsBoolean()) {
      return TestResult.of(TestKind.GPU, pci, TestVerdict.UNKNOWN, "the test was cancelled");
    }
    var environment = new HashMap<>(Map.of("CUDA_CACHE_DISABLE", "1"));
    // Otherwise CUDA starts every GPU, which takes seconds.
    uuid.ifPresent(only -> environment.put("CUDA_VISIBLE_DEVICES", only));
    Clock clock = probes.clock();
    Duration startedAt = clock.monotonic();
    Step step =
        probes
            .host()
            .control()
            .start(
                Launch.test(
                    Launch.OWN_JAVA,
                    List.of(
                        SelfTest.class.getName(),
                        pci,
                        test.level().word(),
                        Double.toString(test.memoryShare()),
                        drill.word()),
                    test.level() == GpuLevel.QUICK ? QUICK_DEADLINE : THOROUGH_DEADLINE,
                    environment))
            .await(mustStop);
    Optional<TestResult> result =
        step.output()
            .lines()
            .filter(line -> line.startsWith(SelfTest.RESULT))
            .findFirst()
            .flatMap(GpuTestProcedure::parse);
    if (result.isEmpty()) {
      transcript.add(step);
    }
    return result
        .orElseGet(() ->
            TestResult.of(
                TestKind.GPU,
                pci,
                TestVerdict.UNKNOWN,
                "the self-test gave no result: "
                    + step.output()
                        .lines()
                        .filter(line -> line.length() > 2)
                        .findFirst()
                        .orElse("exit " + step.exitCode())))
        .with(Figure.SECONDS, clock.monotonic().minus(startedAt).toMillis() / 1000.0);
  }

  private static Optional<TestResult> parse(String line) {
    try {
      return Optional.of(Json.read(line.substring(SelfTest.RESULT.length()), TestResult.class));
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }

  /** Copies to the host are not compared: they depend on which processor the GPU hangs from. */
  private static TestResult besidePeers(TestResult result, List<TestResult> all) {
    List<Double> speeds =
        all.stream()
            .filter(peer -> Objects.equals(peer.facts().get("name"), result.facts().get("name")))
            .flatMap(peer -> peer.figure(Figure.DEVICE_TO_DEVICE).stream())
            .sorted()
            .toList();
    Optional<Double> own = result.figure(Figure.DEVICE_TO_DEVICE);
    if (result.verdict() != TestVerdict.PASSED || own.isEmpty() || speeds.size() < MIN_PEERS) {
      return result;
    }
    double median = speeds.get(speeds.size() / 2);
    return own.get() >= SHARE_OF_ITS_PEERS * median
        ? result
        : result.judged(
            TestVerdict.DOUBTFUL,
            String.format(
                Locale.ROOT,
                "this GPU copies memory at %.0f GB/s, and the node's median is %.0f GB/s",
                own.get(),
                median));
  }
}
