package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A child process that tests GPUs, and prints one answer. */
record GpuChild(TestKind kind, String device, Running running) {
  /**
   * The UUID is the GPU's, or a MIG instance's. Without it CUDA starts every GPU, which takes
   * seconds.
   */
  static Map<String, String> seeingOnly(Optional<String> uuid) {
    return uuid.map(only -> Map.of("CUDA_VISIBLE_DEVICES", only)).orElse(Map.of());
  }

  static Running start(
      HostControl control,
      Map<String, String> variables,
      Duration deadline,
      List<String> arguments) {
    var environment = new HashMap<>(variables);
    environment.put("CUDA_CACHE_DISABLE", "1");
    return control.start(Launch.test(Launch.OWN_JAVA, arguments, deadline, environment));
  }

  /** If it gives no result, all that it printed goes into the transcript. */
  TestResult await(BooleanSupplier mustStop, Transcript transcript) {
    Step step = running.await(mustStop);
    return answerIn(step, TestResult.class)
        .orElseGet(() -> withoutAnswer(kind, device, transcript.add(step)));
  }

  static <T> Optional<T> answerIn(Step step, Class<T> type) {
    Optional<String> line =
        step.output().lines().filter(each -> each.startsWith(SelfTest.RESULT)).findFirst();
    try {
      return line.isEmpty()
          ? Optional.empty()
          : Optional.of(Json.read(line.get().substring(SelfTest.RESULT.length()), type));
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }

  static TestResult withoutAnswer(TestKind kind, String device, Step step) {
    String words =
        step.output()
            .lines()
            .filter(line -> line.length() > 2)
            .findFirst()
            .orElse("exit " + step.exitCode());
    String test =
        switch (kind) {
          case BURN -> "the burn";
          case COPIES -> "the copies";
          case NCCL -> "the all-reduce";
          default -> "the self-test";
        };
    return TestResult.of(kind, device, TestVerdict.UNKNOWN, test + " gave no result: " + words);
  }
}
