package io.rackmedic.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.BadInputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("StringConcatToTextBlock") // The line ends are what is tested.
class CablingPlanTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "node,port,switch,switch port\ngpu1,mlx5_0,MF0;leaf:X/U1,7\n",
        "\r\n"
            + "Switch Port;Node;Port;Note;Switch\r\n"
            + " 7 ;gpu1;mlx5_0;new;\"MF0;leaf:X/U1\"\r\n"
            + ";;;;\r\n",
        "sep=;\r\nnode;port;switch;switch port\r\ngpu1;mlx5_0;\"MF0;leaf:X/U1\";7",
        "node\tport\tswitch\tswitch_port\ngpu1\tmlx5_0\tMF0;leaf:X/U1\t7\n\n"
      })
  void sheetsAreReadHoweverTheyWereSaved(String text) {
    assertThat(CablingPlan.parse("plan", text))
        .containsExactly(new TestRequest.PlannedCable("gpu1", "mlx5_0", "MF0;leaf:X/U1", 7));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "host,port,switch | first line must name",
        "node,port,switch/a,b | row 2: it needs",
        "node,port,switch,switch port/a,b,c,x | its number",
        "node,port,switch,leaf port/a,b,c,1 | must be called 'switch port'",
        "node,port,switch/a,b,c/a,b,d | row 3: a b is there twice",
        "node,port,switch/a,b,\"c | is not CSV"
      })
  void aMistakeIsNamed(String lines, String complaint) {
    assertThatThrownBy(() -> CablingPlan.parse("plan", lines.replace('/', '\n')))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(complaint);
  }
}
