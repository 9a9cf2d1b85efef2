package io.rackmedic.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkTestOutputTest {
  private static final String MIB =
      " #bytes  #iterations  BW peak[MB/sec]  BW average[MB/sec]  MsgRate[Mpps]~";
  private static final String PING = "--- b.(none) (Lid 4) ibping statistics ---~";

  private static Optional<LinkTestResult> read(String text) {
    var output = new LinkTestOutput();
    text.replace('~', '\n').lines().forEach(output::take);
    return output.result();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        MIB + " 65536  5000  12000.00  10000.00  0.160000 | 83.8861 |",
        MIB
            + "Conflicting CPU frequency values detected: 1.0 != 2.0~ 8192 10 2.00 1000.00 0.1~ 2"
            + " 10 9.00 9.00 4.0 | 8.3886 |",
        "> gpu01: #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]~> gpu01: "
            + " 65536 99 0.00 391.20 0.746 | 391.2 |",
        "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] 99%"
            + " percentile[usec]~ 2 1000 1.10 9.00 1.20 1.50 2.0 | | 1.2",
        "#bytes #iterations t_avg[usec] tps average~ 2 900000 1.75 285000.5 | | 1.75",
        "{\"results\": {\"MsgSize\": 65536, \"BW_peak\": 0, \"BW_average\": 10000.00, \"MsgRate\":"
            + " 0.16}} | 83.8861 |",
        "results: {~MsgSize: 65536,~BW_average: 83.89,~MsgRate: 0.16,~}, | 83.89 |",
        "results: {~MsgSize: 2,~t_typical: 1.20,~t_avg: 1.50,~}, | | 1.2",
        PING
            + "5 packets transmitted, 5 received, 0% packet loss~rtt min/avg/max ="
            + " 0.010/0.057/0.900 ms | | 57"
      })
  void resultsAreInGigabitsAndMicroseconds(String text, Double gbps, Double usec) {
    assertThat(read(text).orElseThrow())
        .extracting(LinkTestResult::ok, LinkTestResult::gbps, LinkTestResult::usec)
        .containsExactly(true, gbps, usec);
  }

  @Test
  void aClockThatCouldNotBeTimedIsNamedOnlyIfItCostTheResult() {
    String untimed =
        "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec]~"
            + "Correlation coefficient r^2: 0.693818 < 0.9~";
    assertThat(read(untimed + " 2 20 inf inf inf inf").orElseThrow())
        .extracting(LinkTestResult::ok, LinkTestResult::problem, LinkTestResult::blamesLink)
        .containsExactly(
            false, "it could not time the CPU's clock, as happens on a busy machine", false);
    assertThat(read(untimed + " 2 20 38.53 2390.87 39.98 48.54").orElseThrow().usec())
        .isEqualTo(39.98);
  }

  @Test
  void aBandwidthOfZeroFromAnUntimedClockDoesNotBlameTheLink() {
    String header = "#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]~";
    String row = " 65536 1200 0.00 0.00 0.000000";
    assertThat(read(header + "Correlation coefficient r^2: 0.69 < 0.9~" + row).orElseThrow())
        .extracting(LinkTestResult::ok, LinkTestResult::gbps, LinkTestResult::blamesLink)
        .containsExactly(false, null, false);
    assertThat(read(header + row).orElseThrow().gbps()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        MIB
            + " 2 10 9.00 9.00 4.0~ Completion with error at client~ Failed to exchange data"
            + " between server and clients | true",
        " Port number 1 state is Down~ Couldn't set the link layer | true",
        PING
            + "1000 packets transmitted, 999 received, 0% packet loss~rtt min/avg/max ="
            + " 0.010/0.057/0.900 ms | true",
        PING
            + "2 packets transmitted, 0 received, 100% packet loss~rtt min/avg/max ="
            + " 0.000/0.000/0.000 ms | false",
        "Couldn't connect to 198.51.100.1:18515 | false",
        MIB + " 65536  5000  12000.00  100 | false"
      })
  void aFailureBlamesTheLinkOnlyIfTheTestGotThatFar(String text, boolean blamesLink) {
    assertThat(read(text).orElseThrow())
        .extracting(LinkTestResult::ok, LinkTestResult::blamesLink)
        .containsExactly(false, blamesLink);
  }

  @Test
  void otherProgramsAreNotMistakenForThem() {
    assertThat(
            read(
                "--- a ping statistics ---~5 packets transmitted, 0 received~Mar  2 08:00:01 a"
                    + " app[1]: Couldn't connect to db:5432"))
        .isEmpty();
  }

  @Property(seed = "8", tries = 1000)
  void noOutputMakesItThrow(@ForAll("pieces") List<String> pieces) {
    read(String.join("", pieces))
        .ifPresent(result -> assertThat(result.ok()).isEqualTo(result.problem() == null));
  }

  @Provide
  Arbitrary<List<String>> pieces() {
    return Arbitraries.of(
            MIB,
            PING,
            "#bytes",
            "~",
            " 1",
            "9".repeat(40),
            ".",
            "[",
            "MsgSize: ",
            "MsgRate: ",
            "BW_average: ",
            " packets transmitted, ",
            " received",
            "rtt min/avg/max = 1/",
            "/",
            " ".repeat(4000),
            "x".repeat(4000))
        .list()
        .ofMaxSize(14);
  }
}
