package io.rackmedic.collector.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.AgentMessage;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SeriesTableTest {
  private static String lines(
      Metric metric, List<Series> series, List<Integer> ids, List<Double> values)
      throws MalformedException {
    var out = new Lines();
    SeriesTable.EMPTY
        .updated("a", new AgentMessage.Readings(series, ids, values))
        .write(metric, "m".getBytes(UTF_8), out);
    return out.take().toString(UTF_8);
  }

  @Test
  void aNodeCannotForgeLinesLabelsOrDuplicates() throws Exception {
    String name = Metric.MODULE_LOADED.metricName();
    List<Series> series =
        List.of(
            new Series(name, Map.of("module", "x\"} 1\nrackmedic_node_up{node=\"b\\", "node", "b")),
            new Series(name, Map.of("module", "y")),
            new Series(name, Map.of("module", "y", "newer", "label")),
            new Series(name, Map.of("module", "no value")),
            new Series("rackmedic_node_up", Map.of()));
    assertThat(
            lines(Metric.MODULE_LOADED, series, List.of(0, 1, 2, 4), List.of(1.0, 0.5, 1.0, 1.0)))
        .isEqualTo(
            """
            m{node="a",module="x\\"} 1 rackmedic_node_up{node=\\"b\\\\"} 1
            m{node="a",module="y"} 0.5
            """);
  }

  @Test
  void aNodeMayHaveFiveThousandSeries() throws Exception {
    var one = new Series(Metric.MODULE_LOADED.metricName(), Map.of("module", "x"));
    assertThat(lines(Metric.MODULE_LOADED, nCopies(5000, one), List.of(0), List.of(1.0)))
        .hasLineCount(1);
    assertThatThrownBy(() -> lines(Metric.MODULE_LOADED, nCopies(5001, one), List.of(), List.of()))
        .hasMessageContaining("at most 5000 series");
  }

  @Test
  void everyValueReadsBackAsItWas() {
    var random = new SplittableRandom(1);
    var out = new Lines();
    DoubleStream.concat(
            DoubleStream.of(0, 9, 10, 0.1, -1, 1e17, 1e18, 0x1p64, Double.MIN_VALUE),
            DoubleStream.concat(
                random.doubles(500, -1e6, 1e6),
                random.longs(500).mapToDouble(bits -> (double) (bits >>> random.nextInt(64)))))
        .forEach(value -> {
          out.end(value);
          assertThat(Double.parseDouble(out.take().toString())).isEqualTo(value);
        });
  }
}
