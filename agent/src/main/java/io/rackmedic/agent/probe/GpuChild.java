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

/** A child process that tests one GPU, and prints one result. */
record GpuChild(TestKind kind, String pci, Running running) {
  /** The UUID is the GPU's, or a MIG instance's. */
  static Running start(
      HostControl control, Optional<String> uuid, Duration deadline, List<String> arguments) {
    var environment = new HashMap<>(Map.of("CUDA_CACHE_DISABLE", "1"));
    // Otherwise CUDA starts every GPU, which takes seconds.
    uuid.ifPresent(only -> environment.put("CUDA_VISIBLE_DEVICES", only));
    return control.start(Launch.test(Launch.OWN_JAVA, arguments, deadline, environment));
  }

  /** If it gives no result, all that it printed goes into the transcript. */
  TestResult await(BooleanSupplier mustStop, Transcript transcript) {
    Step step = running.await(mustStop);
    Optional<TestResult> result =
        step.output()
            .lines()
            .filter(line -> line.startsWith(SelfTest.RESULT))
            .findFirst()
            .flatMap(GpuChild::parse);
    if (result.isPresent()) {
      return result.get();
    }
    transcript.add(step);
    String words =
        step.output()
            .lines()
            .filter(line -> line.length() > 2)
            .findFirst()
            .orElse("exit " + step.exitCode());
    return TestResult.of(
        kind,
        pci,
        TestVerdict.UNKNOWN,
        (kind == TestKind.BURN ? "the burn" : "the self-test") + " gave no result: " + words);
  }

  private static Optional<TestResult> parse(String line) {
    try {
      return Optional.of(Json.read(line.substring(SelfTest.RESULT.length()), TestResult.class));
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }
}
