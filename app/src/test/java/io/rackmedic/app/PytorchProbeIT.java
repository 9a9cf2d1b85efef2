package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped probe, against a stand-in for PyTorch in which every ability raises an error. */
class PytorchProbeIT {
  private static final String TORCH =
      """
      import contextlib, os
      from types import SimpleNamespace

      __version__ = "2.8.0"
      version = SimpleNamespace(hip=None)
      cuda = SimpleNamespace(
          init=lambda: None,
          device_count=lambda: 1,
          device=lambda gpu: contextlib.nullcontext(),
          get_device_properties=lambda gpu: SimpleNamespace(major=9, minor=0),
          OutOfMemoryError=MemoryError)

      def randint(*arguments, **options):
          raise RuntimeError(os.environ["ERROR"])

      def Generator():
          return SimpleNamespace(manual_seed=lambda seed: None)

      def ones(size):
          def to(gpu):
              if os.environ["STICKY"] == "true":
                  raise RuntimeError(os.environ["ERROR"])
              return SimpleNamespace(cpu=lambda: None)
          return SimpleNamespace(to=to)
      """;

  @TempDir Path folder;

  /** After a sticky error, CUDA fails every further call of the process. */
  private Program probe(String error, boolean sticky) throws Exception {
    Prerequisites.programs("python3");
    Files.writeString(folder.resolve("torch.py"), TORCH);
    var environment =
        Map.of("PYTHONPATH", folder.toString(), "ERROR", error, "STICKY", String.valueOf(sticky));
    return Program.start(folder, environment, Program.CHECKOUT.resolve("deploy/probes/pytorch"))
        .finish(Duration.ofSeconds(60));
  }

  @Test
  void aRefusalIsAKnownLimitation() throws Exception {
    Program run = probe("no kernel image is available", false);

    assertThat(run.out()).startsWith("OK: ").contains("kernels=no: no kernel image is available");
    assertThat(run.exitCode()).isZero();
  }

  @Test
  void aGpuThatStopsAnsweringIsNoPass() throws Exception {
    Program run = probe("uncorrectable ECC error", true);

    assertThat(run.out())
        .isEqualTo(
            "UNKNOWN: cuda:0 does not answer since the kernels check: uncorrectable ECC error\n");
    assertThat(run.exitCode()).isEqualTo(3);
  }
}
