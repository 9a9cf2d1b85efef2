package io.rackmedic.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever a node says stays text. */
class ForeignTextTest {
  @Test
  void inASpreadsheet() {
    assertThat(
            Csv.row(
                List.of(
                    "=cmd|'/c calc'!A1",
                    " +1",
                    "\t@SUM(A1)",
                    "-2",
                    "a;=1",
                    "say \"hi\", twice\r\n=2",
                    "mlx5_0/1 a-b")))
        .isEqualTo(
            "'=cmd|'/c calc'!A1,' +1,' @SUM(A1),'-2,\"a;'=1\",\"say \"\"hi\"\", twice "
                + " =2\",mlx5_0/1 a-b\r\n");
  }

  @Test
  void inJsonOnATerminal() throws Exception {
    String text = "\033[2J \u009b2J \u202e caf\u00e9 " + Character.toString(0xe0041);
    String json = Json.pretty(new ApiError(text));
    assertThat(json).contains("\\u001B[2J \\u009b2J \\u202e caf\u00e9 \\udb40\\udc41");
    assertThat(Json.read(json, ApiError.class).error()).isEqualTo(text);
  }
}
