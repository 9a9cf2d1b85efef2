package io.rackmedic.collector.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.TestRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CablingTest {
  private static List<String> verdictsAgainst(String plannedSwitch) {
    var ends =
        Map.of(
            "n1",
            Map.of(
                "mlx5_0/1",
                new Cabling.End("a", "MF0;leaf-a:MQM9700/U1", 1),
                "mlx5_1/1",
                new Cabling.End("b", "leaf-b", 1)));
    return new Cabling(
            ends, List.of(new TestRequest.PlannedCable("n1", "mlx5_0", plannedSwitch, null)))
        .judge("n1", List.of("mlx5_0/1", "mlx5_1/1")).stream()
            .map(result -> result.wasLeftOut() ? "left out" : result.verdict().word())
            .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "leaf-a, passed",
    "LEAF-A.example.org, passed",
    "leaf-b, failed",
    "spine-9, doubtful"
  })
  void onlyASwitchThatWasSeenFailsACableAndAPortThatIsNotPlannedIsNamed(
      String planned, String verdict) {
    assertThat(verdictsAgainst(planned)).containsExactly(verdict, "left out");
  }
}
