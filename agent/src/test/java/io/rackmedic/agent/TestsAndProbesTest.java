package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.probe.NcclSettings;
import io.rackmedic.agent.probe.ProbeSettings;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a test or a probe may run, and when its end says nothing about the node. */
class TestsAndProbesTest {
  private static final String PROBE = "/etc/rackmedic/probes/site";
  private static final Action TEST_GPUS = new Action.TestGpus(List.of(), GpuLevel.QUICK, 0.9);
  private static final Action RUN_PROBE = new Action.RunProbe("site");
  private static final Action TEST_LINK =
      new Action.TestLink(List.of(new LinkEnd("mlx5_0", 1, null, null)), 18515, 600, false);

  private final AgentHarness harness = new AgentHarness(1, 1);
  private final SimulatedHost host = harness.host;
  private int probeRuns;

  private void installProbe(Running running) {
    host.files().put(PROBE, "#!/bin/sh");
    host.control()
        .installRunning(
            "bash",
            launch -> {
              if (!launch.arguments().contains(PROBE)) {
                return Running.ended(new Step("survey", 0, ""));
              }
              probeRuns++;
              return running;
            });
  }

  /** A program under which a job starts, and which ends well unless it is stopped. */
  private Step meetJob(BooleanSupplier cancelRequested) {
    assertThat(cancelRequested.getAsBoolean()).isFalse();
    host.kernel().startProcess(70, "train", 1234, "/dev/nvidia0");
    harness.run(3);
    return cancelRequested.getAsBoolean()
        ? new Step("program", null, "stopped")
        : new Step("program", 0, "");
  }

  private void assertGivesWay(Action action) {
    ActionResult result = harness.start().order(action);
    assertThat(result.steps()).extracting(Step::output).containsExactly("stopped");
    assertThat(result.tests())
        .singleElement()
        .satisfies(test -> {
          assertThat(test.verdict()).isEqualTo(TestVerdict.UNKNOWN);
          assertThat(test.summary())
              .isEqualTo(
                  "stopped early because a job started: train (process 70) has nvidia0 open");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSelfTestDoesNotGiveWayToAPollOrToSomeoneWatching(boolean poll) {
    host.control().duringPause(() -> host.kernel().endProcess(poll ? 70 : 71));
    host.control()
        .watch(_ ->
            host.kernel()
                .startProcess(70, poll ? "ld-linux-x86-64" : "nvidia-smi", 1234, "/dev/nvidia0"));
    assertThat(harness.start().order(TEST_GPUS).tests())
        .extracting(TestResult::verdict)
        .containsOnly(TestVerdict.PASSED);
  }

  @Test
  void aPollDoesNotKeepALinkTestFromStarting() {
    host.kernel().startProcess(70, "ld-linux-x86-64", 0, "/dev/nvidia0");
    host.control().duringPause(() -> host.kernel().endProcess(70));
    assertThat(harness.start().order(TEST_LINK).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aLinkTestGivesWayToAJob() {
    host.control().installRunning("ib_write_bw", _ -> this::meetJob);
    assertGivesWay(TEST_LINK);
  }

  @Test
  void aGpuTestGivesWayToAJob() {
    host.control().installRunning(Launch.OWN_JAVA, _ -> this::meetJob);
    assertGivesWay(TEST_GPUS);
  }

  @Test
  void aJobThatWasThereBeforeIsForTheSelfTestToJudge() {
    host.kernel().startProcess(70, "train", 1234, "/dev/nvidia-uvm");
    assertThat(harness.start().order(TEST_GPUS).tests())
        .extracting(TestResult::verdict)
        .containsExactly(TestVerdict.PASSED);
  }

  @Test
  void aProbeGivesWayToAJob() {
    installProbe(this::meetJob);
    assertGivesWay(RUN_PROBE);
  }

  @Test
  void aPortWithNoSubnetManagerIsNotBlamed() {
    host.ports().setState(0, "2: INIT", "5: LinkUp", "400 Gb/sec (4X NDR)");
    TestResult result = harness.start().order(TEST_LINK).tests().getFirst();
    assertThat(result.verdict()).isEqualTo(TestVerdict.UNKNOWN);
    assertThat(result.summary()).contains("no subnet manager");
  }

  private void scheduleProbe() {
    harness.config =
        harness.config.withProbes(
            new ProbeSettings(
                "/etc/rackmedic/probes",
                null,
                "/var/tmp",
                "",
                Duration.ofMinutes(1),
                List.of(new ProbeSettings.Scheduled("site", Duration.ofHours(1), false, null)),
                List.of(),
                Set.of(),
                Set.of(),
                NcclSettings.DEFAULT));
  }

  @Test
  void aScheduledProbeObeysObserve() {
    installProbe(Running.ended(new Step(PROBE, 0, "OK")));
    scheduleProbe();
    AgentConfig scheduled = harness.config;
    harness.config = scheduled.observing();
    harness.start().run(60);
    assertThat(probeRuns).isZero();
    harness.config = scheduled;
    harness.start().run(60);
    assertThat(probeRuns).isOne();
  }

  @Test
  void aDrainedNodeIsProbedUntilItPassesAndThenNoMore() {
    installProbe(Running.ended(new Step(PROBE, 2, "CRITICAL: bad")));
    scheduleProbe();
    assertThat(harness.start().run(20).faults()).containsExactly("active probe-failed site");
    harness.drain("probe-failed site");
    assertThat(harness.run(300).faults()).containsExactly("active probe-failed site");
    assertThat(probeRuns).isEqualTo(3);

    installProbe(Running.ended(new Step(PROBE, 0, "OK")));
    assertThat(harness.run(130).faults()).isEmpty();
    harness.run(3700);
    assertThat(probeRuns).isEqualTo(4);
  }

  @Test
  void aFailingProbeGivesWayToAnOrder() {
    installProbe(cancelRequested -> {
      assertThat(cancelRequested.getAsBoolean()).isFalse();
      harness.workers = _ -> {};
      harness.send(harness.orderFor(TEST_GPUS));
      assertThat(cancelRequested.getAsBoolean()).isTrue();
      return new Step(PROBE, 2, "CRITICAL: killed");
    });
    scheduleProbe();
    harness.start().drain("anything");
    assertThat(harness.run(10).faults()).isEmpty();
    assertThat(probeRuns).isOne();
  }

  @Test
  void aProbesFailureIsForgottenOnlyIfItIsTheOneAccepted() {
    installProbe(Running.ended(new Step(PROBE, 2, "CRITICAL: bad")));
    harness.start().order(RUN_PROBE);
    harness.accept(new Finding.Key("probe-failed", "other", null));
    assertThat(harness.run(10).faults()).containsExactly("active probe-failed site");
    harness.accept(new Finding.Key("probe-failed", "site", null));
    assertThat(harness.run(1).faults()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | '' | '' | DOUBTFUL",
        "2 | '' | '' | FAILED",
        "1 | '' | ModuleNotFoundError: torch | UNKNOWN",
        "1 | starting | Traceback (most recent call last): | UNKNOWN",
        "2 | starting | site: 3: Syntax error: end of file | UNKNOWN",
        "2 | CRITICAL: no GPU | Traceback (most recent call last): | FAILED",
        "139 | '' | '' | UNKNOWN"
      })
  void aCrashIsUnknownAndASilentExitIsAVerdict(
      int exit, String output, String errors, TestVerdict verdict) {
    installProbe(
        Running.ended(
            new Step(
                PROBE,
                exit,
                (output + (errors.isEmpty() ? "" : "\n" + Launch.ERRORS_FOLLOW + "\n" + errors))
                    .strip())));
    assertThat(harness.start().order(RUN_PROBE).tests())
        .extracting(TestResult::verdict)
        .containsExactly(verdict);
  }
}
