package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shipped probe, against a stand-in for PyTorch whose GPUs each have one trouble. */
class PytorchProbeIT {
  private static final String TORCH =
      """
      import contextlib, os
      from types import SimpleNamespace

      TROUBLES = os.environ["TROUBLES"].split()
      __version__ = "2.8.0"
      version = SimpleNamespace(hip=None)
      cuda = SimpleNamespace(
          init=lambda: None,
          device_count=lambda: len(TROUBLES),
          device=lambda gpu: contextlib.nullcontext(),
          get_device_properties=lambda gpu: SimpleNamespace(major=9, minor=0),
          OutOfMemoryError=MemoryError)

      class Tensor:
          def __init__(self, trouble=None): self.trouble = trouble
          def __iter__(self): return iter((self, self))
          def float(self): return self
          def cpu(self): return self

          def to(self, gpu):
              trouble = TROUBLES[int(gpu.removeprefix("cuda:"))]
              if trouble == "broken": raise RuntimeError("uncorrectable ECC error")
              if trouble == "full": raise MemoryError
              return Tensor(trouble)

          def __add__(self, other):
              if self.trouble == "old": raise RuntimeError("no kernel image")
              return self

      def ones(size): return Tensor()
      def randint(*arguments, **options): return Tensor()
      def Generator(): return SimpleNamespace(manual_seed=lambda seed: None)
      def equal(found, expected): return found.trouble != "wrong"
      """;

  @ParameterizedTest
  @CsvSource({
    "old, 0, kernels=no: no kernel image",
    "old broken, 3, UNKNOWN: cuda:1 does not answer since the kernels check: uncorrectable ECC"
        + " error",
    "full old, 3, UNKNOWN: cuda:0 has no free memory",
    "broken full wrong, 2, CRITICAL: cuda:2 gave a wrong answer in the kernels check"
  })
  void theWorstGpuGivesTheVerdict(String troubles, int exitCode, String line, @TempDir Path folder)
      throws Exception {
    Prerequisites.programs("python3");
    Files.writeString(folder.resolve("torch.py"), TORCH);
    var environment = Map.of("PYTHONPATH", folder.toString(), "TROUBLES", troubles);

    Program run =
        Program.start(folder, environment, Program.CHECKOUT.resolve("deploy/probes/pytorch"))
            .finish(Duration.ofSeconds(60));

    assertThat(run.out().lines()).contains(line);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }
}
