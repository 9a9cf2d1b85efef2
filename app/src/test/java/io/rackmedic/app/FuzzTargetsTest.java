package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.wire.AgentMessage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fuzzer's seeds, and what it has found. */
class FuzzTargetsTest {
  @ParameterizedTest
  @EnumSource
  void eachTargetTakesItsSeeds(FuzzTarget target) throws IOException {
    assertThat(target.seeds())
        .isNotEmpty()
        .allSatisfy(seed -> assertThatCode(() -> target.take(seed)).doesNotThrowAnyException());
  }

  /** Written out in full, it is a gigabyte. */
  @ParameterizedTest
  @ValueSource(strings = {"1e-999999999", "1e2147483646"})
  void aPortsRateCannotFillTheHeap(String rate) throws MalformedException {
    String report =
        """
        {"type": "report", "uptimeMillis": 3600000, "report": {"baseline": {"generation": 0},
         "inventory": {"ports": [{"device": "m", "port": 1, "state": "ACTIVE", "rateGbps": %s}]}}}
        """
            .formatted(rate);

    assertThat(
            ((AgentMessage.Report) Json.read(report, AgentMessage.class))
                .report()
                .inventory()
                .ports()
                .getFirst()
                .rateGbps())
        .isNull();
    new HostileNodeFleet().hear(List.of(report));
  }
}
