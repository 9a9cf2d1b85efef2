package io.rackmedic.agent.burn;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BurnTest {
  private static final String PCI = "0000:18:00.0";

  private static NvmlGpu gpu(long reasons, long uncorrected) {
    var values =
        Map.of(
            NvmlValue.CLOCK_EVENT_REASONS,
            reasons,
            NvmlValue.ECC_UNCORRECTED,
            uncorrected,
            NvmlValue.MILLIWATTS,
            690_000L);
    return new NvmlGpu(PCI, NvmlCode.SUCCESS, null, null, null, null, null, values, Set.of(), null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0x04 | 20 | 3 | PASSED | right",
        "0x20 | 2 | 3 | PASSED | right",
        "0x20 | 3 | 3 | DOUBTFUL | it was throttled for heat in 3 of 20 readings",
        "0x88 | 20 | 3 | DOUBTFUL | it was slowed down by its hardware or its power supply in 20 of"
            + " 20 readings",
        "0x00 | 0 | 4 | FAILED | its memory had 1 uncorrected error"
      })
  void thePowerCapAndOldErrorsAreNoFault(
      long reasons, int times, long uncorrected, TestVerdict verdict, String summary) {
    var readings = new BurnReadings(gpu(0, 3));
    IntStream.range(0, 20)
        .forEach(second -> readings.take(gpu(second < times ? reasons : 0, uncorrected)));
    TestResult result =
        readings.judge(TestResult.of(TestKind.BURN, PCI, TestVerdict.PASSED, "right"));
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(result.summary()).isEqualTo(summary);
    assertThat(result.figure(Figure.WATTS)).hasValue(690.0);
    assertThat(result.figure(Figure.HIGHEST_CELSIUS)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "90, 12040, WGMMA",
    "90, 11080, MMA",
    "100, 12080, MMA",
    "80, 11000, MMA",
    "75, 12040, FMA"
  })
  void eachGpuGetsTheFastestKernelThatItCanRun(int capability, int cuda, BurnKernel kernel) {
    assertThat(Stream.of(BurnKernel.values()).filter(each -> each.runsOn(capability, cuda)))
        .first()
        .isEqualTo(kernel);
    assertThat(kernel.ptx()).doesNotContain("$", "#").contains(kernel.word() + ".");
  }

  @Test
  void loopsInATemplateNest() {
    assertThat(PtxTemplate.expand("#for a 2 ,\n#for b 2\nr$a$b\n#end\n#end\nend"))
        .isEqualTo("r00\nr01\n,r10\nr11\nend\n");
  }

  @Test
  void theDrillChangesOneBit() {
    var sound = new int[BurnProblem.BYTES / Integer.BYTES];
    BurnProblem.write(0, MemorySegment.ofArray(sound));
    int[] flipped = sound.clone();
    BurnProblem.flipOneBit(MemorySegment.ofArray(flipped));
    assertThat(
            IntStream.range(0, sound.length)
                .map(i -> Integer.bitCount(sound[i] ^ flipped[i]))
                .sum())
        .isOne();
  }
}
