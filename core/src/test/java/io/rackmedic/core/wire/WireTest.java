package io.rackmedic.core.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WireTest {
  private static final String ORDER =
      "{\"type\":\"command\",\"id\":\"7\",\"epoch\":1,\"bootId\":\"b\",\"expiresAtUptimeMillis\":5,\"action\":{\"name\":\"load-module\",\"module\":\"nvidia\"}}";

  @Test
  void whatANewerAgentAddsIsPassedOver() throws Exception {
    assertThat(
            Json.read(
                "{\"type\":\"heartbeat\",\"uptimeMillis\":1,\"mood\":{\"a\":[]}}",
                AgentMessage.class))
        .isEqualTo(new AgentMessage.Heartbeat(1));
    assertThat(Json.read("{\"type\":\"poem\",\"lines\":3}", AgentMessage.class))
        .isEqualTo(new AgentMessage.Unknown());
    assertThat(Json.read("{\"type\":\"eclipse\"}", Event.class)).isEqualTo(new Event.Unknown());
  }

  @Test
  void aFindingOfUnknownKindKeepsItsSeverityAndTriggersNothing() {
    List<Finding> findings =
        List.of(
            new Finding("from-the-future", Severity.FAILED, "nvidia_uvm", null, "", "", "check"));
    assertThat(Health.of(findings, true)).isEqualTo(Health.FAILED);
    assertThat(Remedy.forFaults(findings, List.of())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"epoch\":1 | \"epoch\":1,\"dryRun\":true | dryRun",
        "\"module\":\"nvidia\" | \"module\":\"nvidia\",\"options\":\"x\" | options",
        "\"nvidia\" | \"nvidia; reboot\" | nvidia; reboot",
        "\"nvidia\" | 0 | number",
        "load-module | run-shell | run-shell",
        "\"bootId\":\"b\", | '' | bootId"
      })
  void aCommandThatIsNotWhollyUnderstoodIsNeverAnOrder(
      String original, String changed, String named) throws Exception {
    assertThat(CollectorMessage.decode(ORDER)).isInstanceOf(CollectorMessage.Order.class);
    assertThat(CollectorMessage.decode(ORDER.replace(original, changed)))
        .isInstanceOfSatisfying(
            CollectorMessage.UnreadableOrder.class,
            order -> assertThat(order.reason()).contains(named));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"type\":\"heartbeat\"}",
        "{\"type\":\"heartbeat\",\"uptimeMillis\":null}",
        "{\"type\":\"heartbeat\",\"uptimeMillis\":1} x",
        "{\"type\":\"readings\",\"ids\":[null],\"values\":[1]}",
        "{\"type\":\"readings\",\"ids\":[0],\"values\":[]}",
        "{\"type\":\"readings\",\"series\":[{\"metric\":\"m\",\"labels\":{\"a\":null}}]}",
        "{\"type\":\"readings\",\"series\":[null]}"
      })
  void noNullGetsIntoARecord(String json) {
    assertThatThrownBy(() -> Json.read(json, AgentMessage.class))
        .isInstanceOf(MalformedException.class);
  }

  @Property(seed = "3", tries = 2000)
  void aDamagedCommandIsMalformedOrSomeMessage(@ForAll int position, @ForAll byte replacement) {
    var damaged = new StringBuilder(ORDER);
    damaged.setCharAt(Math.floorMod(position, ORDER.length()), (char) (replacement & 0x7f));
    try {
      assertThat(CollectorMessage.decode(damaged.toString())).isNotNull();
    } catch (MalformedException e) {
      assertThat(e).message().isNotBlank();
    }
  }
}
