package io.rackmedic.agent.probe;

import io.rackmedic.agent.burn.Burn;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.log.LogReading;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.LogState;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Burns the node's NVIDIA GPUs all at once, because faults of power and cooling need that.
 *
 * @param kernel a {@code BurnKernel}'s word, or {@link Burn#FASTEST}
 */
public record BurnProcedure(
    Host host, Clock clock, List<String> gpus, Duration duration, String kernel, boolean drill)
    implements Procedure {
  /** For CUDA to start on all GPUs together, and to compile the kernel. */
  private static final Duration STARTS_WITHIN = Duration.ofMinutes(2);

  private NvidiaTargets targets() {
    return new NvidiaTargets(host.files(), gpus);
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    return targets().obstacle();
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    JobDetector jobs = JobDetector.forNewGpuJobs(host, clock);
    var log =
        new KernelLogSource(
            host.files(),
            new LogCatalogue(LogSettings.DEFAULT),
            MountSettings.DEFAULT,
            LogState.EMPTY,
            clock::monotonic);
    try {
      LogReading before = log.read();
      List<TestResult> results = burn(jobs, transcript);
      LogReading after = log.read();
      for (TestResult result : results) {
        TestResult judged = PeerSpeeds.BURN.judge(withXids(result, before, after), results);
        // A job can slow a GPU down, but cannot make it miscompute.
        transcript.add(
            judged.verdict() == TestVerdict.FAILED ? judged : jobs.unlessDisturbed(judged));
      }
    } finally {
      log.close();
    }
  }

  private List<TestResult> burn(JobDetector jobs, Transcript transcript) throws IOException {
    var results = new ArrayList<TestResult>();
    var uuids = new TreeMap<String, Optional<String>>();
    for (String pci : targets().addresses()) {
      if (targets().isInMigMode(pci)) {
        results.add(TestResult.untested(TestKind.BURN, pci, "the GPU is in MIG mode"));
      } else {
        uuids.put(pci, targets().inDriver(pci).map(NvidiaDriver.DriverGpu::uuid));
      }
    }
    transcript.doing(
        "burning " + Texts.count(uuids.size(), "GPU") + " for " + Durations.format(duration));
    List<GpuChild> children =
        uuids.entrySet().stream().map(gpu -> start(gpu.getKey(), gpu.getValue())).toList();
    children.forEach(
        child -> results.add(child.await(() -> jobs.mustStop(transcript), transcript)));
    return results;
  }

  private GpuChild start(String pci, Optional<String> uuid) {
    List<String> arguments =
        List.of(
            Burn.class.getName(),
            pci,
            Long.toString(duration.toSeconds()),
            kernel,
            Boolean.toString(drill));
    return new GpuChild(
        TestKind.BURN,
        pci,
        GpuChild.start(
            host.control(), GpuChild.seeingOnly(uuid), duration.plus(STARTS_WITHIN), arguments));
  }

  /** The burn's kernels are known to be right, so even the Xid of a program's error counts. */
  private static TestResult withXids(TestResult result, LogReading before, LogReading after) {
    if (after.problem() != null) {
      return result.with(TestResult.NOTE, "Xids were not watched: " + after.problem());
    }
    Map<Integer, Long> earlier = before.xidsOf(result.device());
    String codes =
        after.xidsOf(result.device()).entrySet().stream()
            .filter(xid -> xid.getValue() > earlier.getOrDefault(xid.getKey(), 0L))
            .map(xid -> xid.getKey().toString())
            .collect(Collectors.joining(", "));
    return codes.isEmpty()
        ? result
        : result.judged(
            result.verdict() == TestVerdict.FAILED ? TestVerdict.FAILED : TestVerdict.DOUBTFUL,
            result.summary() + "; it logged Xid " + codes + " meanwhile");
  }
}
