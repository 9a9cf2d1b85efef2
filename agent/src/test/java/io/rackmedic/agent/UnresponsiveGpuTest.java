package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** One GPU that gives "Unknown Error". Hangs are in NvmlIT, which has real threads. */
class UnresponsiveGpuTest {
  private static final String GPU = SimulatedGpus.address(1);
  private static final String FAULT = "gpu-unresponsive " + GPU;

  private final AgentHarness harness = new AgentHarness(2, 0);
  private final SimulatedHost host = harness.host;

  private void failForLong() {
    harness.start();
    host.gpus().failWith(1, NvmlCode.UNKNOWN_ERROR);
    assertThat(harness.run(80).findings()).containsExactly("failed " + FAULT);
  }

  @Test
  void itIsDegradedAtFirstFailedAfterAMinuteAndClearsWhenTheGpuAnswers() {
    harness.start();
    host.gpus().failWith(1, NvmlCode.UNKNOWN_ERROR);
    assertThat(harness.run(55).findings()).containsExactly("degraded " + FAULT);
    assertThat(harness.run(25).faults()).containsExactly("active " + FAULT);
    assertThat(harness.findings()).containsExactly("failed " + FAULT);
    assertThat(harness.reading(Metric.GPU_TEMPERATURE, SimulatedGpus.address(0))).contains(34.0);

    host.gpus().failWith(1, NvmlCode.SUCCESS);
    assertThat(harness.run(12).findings()).isEmpty();
  }

  @Test
  void anErrorThatComesAndGoesNeverFails() {
    harness.start();
    for (int round = 0; round < 10; round++) {
      host.gpus().failWith(1, NvmlCode.UNKNOWN_ERROR);
      harness.run(50);
      host.gpus().failWith(1, NvmlCode.SUCCESS);
      harness.run(10);
    }

    assertThat(harness.everReported()).isNotEmpty().noneMatch(finding -> finding.isFailure());
  }

  @Test
  void whenAllGpusAnswerSoItIsOnlyUnknown() {
    host.gpus().failWith(0, NvmlCode.UNKNOWN_ERROR);
    host.gpus().failWith(1, NvmlCode.UNKNOWN_ERROR);

    assertThat(harness.start().run(600).everReported()).isEmpty();
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void onceItHasLastedNeitherARestartNorAHoldNorAWorseAnswerEndsIt() throws IOException {
    failForLong();
    assertThat(harness.start().findings()).containsExactly("failed " + FAULT);
    assertThat(harness.checkBesideAgent().health()).isEqualTo(Health.FAILED);

    harness.hold();
    assertThat(harness.run(30).faults()).containsExactly("unconfirmed " + FAULT);
    host.gpus().failLibraryWith(NvmlCode.UNKNOWN_ERROR);
    harness.release();
    assertThat(harness.run(30).faults()).containsExactly("active " + FAULT);
  }

  @Test
  void theGpuIsNamedByWhatItSaidEarlierEvenOnADisklessNode() {
    host.gpus().setSerial(1, "1654922006536");
    host.gpus().set(1, NvmlValue.MODULE_ID, 3);
    host.files().put("/sys/bus/pci/slots/7/address", "0000:28:00");
    failForLong();
    assertThat(harness.report().findings().getFirst().evidence())
        .endsWith("(serial number 1654922006536, module 3, slot 7)");

    var booted = new AgentHarness(2, 0);
    booted.remembered = harness.report().baseline();
    booted.host.gpus().failWith(1, NvmlCode.GPU_LOST);
    assertThat(booted.start().run(15).report().inventory().gpus().getLast())
        .extracting(Gpu::serial, Gpu::moduleId, Gpu::slot)
        .containsExactly("1654922006536", 3, "7");
  }

  @Test
  void nvmlStaysOpenOnlyWhileAJobHasAGpu() {
    assertThat(harness.start().host.gpus().isLibraryOpen()).isFalse();
    host.gpus().setJob(true);
    assertThat(harness.run(10).host.gpus().isLibraryOpen()).isTrue();
    host.gpus().setJob(false);
    assertThat(harness.run(10).host.gpus().isLibraryOpen()).isFalse();
  }
}
