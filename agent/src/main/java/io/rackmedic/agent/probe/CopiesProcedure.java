package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.selftest.CopyMatrix;
import io.rackmedic.agent.selftest.PeerCopies;
import io.rackmedic.agent.work.JobDetector;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tests the links between the node's NVIDIA GPUs. */
public record CopiesProcedure(Host host, Clock clock, boolean drill) implements Procedure {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  private NvidiaTargets targets() {
    return new NvidiaTargets(host.files(), List.of());
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    return targets().obstacle();
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    List<String> gpus = targets().withoutMig();
    if (gpus.size() < 2 || gpus.size() > PeerCopies.MAX_GPUS) {
      transcript.add(
          TestResult.leftOut(
              TestKind.COPIES,
              "",
              "it takes 2 to "
                  + PeerCopies.MAX_GPUS
                  + " GPUs that are not in MIG mode, and the node has "
                  + gpus.size()));
      return;
    }
    JobDetector jobs = JobDetector.forNewGpuJobs(host, clock);
    transcript.doing("copying between " + gpus.size() + " GPUs");
    List<String> arguments =
        Stream.concat(Stream.of(PeerCopies.class.getName(), Boolean.toString(drill)), gpus.stream())
            .toList();
    Step step =
        GpuChild.start(host.control(), Map.of(), DEADLINE, arguments)
            .await(() -> jobs.mustStop(transcript));
    List<TestResult> results =
        GpuChild.answerIn(step, CopyMatrix.class)
            .map(matrix -> new CopyVerdicts(gpus, matrix).results())
            .orElseGet(
                () -> List.of(GpuChild.withoutAnswer(TestKind.COPIES, "", transcript.add(step))));
    results.forEach(result -> transcript.add(jobs.unlessDisturbed(result)));
  }
}
