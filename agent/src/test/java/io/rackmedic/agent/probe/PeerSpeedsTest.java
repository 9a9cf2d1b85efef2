package io.rackmedic.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerSpeedsTest {
  private static TestResult burn(String model, double teraflops) {
    return TestResult.of(TestKind.BURN, "", TestVerdict.PASSED, "")
        .with("name", model)
        .with(Figure.TERAFLOPS, teraflops);
  }

  @Test
  void aBurnIsComparedOnlyWithEnoughOthersOfItsModel() {
    List<TestResult> all =
        List.of(
            burn("H200", 820),
            burn("H200", 800),
            burn("H200", 760),
            burn("H200", 700),
            burn("L4", 100),
            burn("L4", 50));
    assertThat(
            all.stream()
                .map(result -> PeerSpeeds.BURN.judge(result, all))
                .filter(result -> result.verdict() == TestVerdict.DOUBTFUL))
        .extracting(TestResult::summary)
        .containsExactly("this GPU computes at 700 TFLOPS, and the node's median is 800 TFLOPS");
  }
}
