package io.rackmedic.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.JobReport.Addresses;
import io.rackmedic.core.job.JobReport.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogSuspectsTest {
  private static final List<Addresses> NODES =
      List.of(
          new Addresses(
              "gpu1",
              List.of("192.0.2.1", "172.17.0.1"),
              Map.of("0002:c903:0000:0001", "mlx5_0/1")),
          new Addresses(
              "gpu12",
              List.of("192.0.2.12", "172.17.0.1"),
              Map.of("b83f:d203:00a6:12f0", "mlx5_3/1")));
  private static final JobReport QUIET =
      new JobReport(
          "7",
          Verdict.NO_SIGN,
          "",
          List.of(
              new JobRun(
                  "7",
                  null,
                  "ada",
                  JobRun.State.FAILED,
                  "gpu[1,12]",
                  Instant.EPOCH,
                  Instant.EPOCH)),
          List.of(),
          List.of(),
          List.of(),
          NODES,
          null);
  private static final Finding PORT_DOWN =
      new Finding("port-down", Severity.FAILED, "mlx5_0/1", null, "", "", "triage");

  private static LogVerdict log(LogVerdict.Blame blame, String host, String peer) {
    return new LogVerdict(
        blame,
        "",
        "",
        new LogVerdict.Witness(3, "", host, null, null, "mlx5_0/1", peer),
        List.of());
  }

  @Test
  void aLostNodeCountsOnlyForAJobThatEndedThatWay() {
    Finding dead =
        new Finding("node-dead", Severity.FAILED, "node", null, "", "", "triage").on("gpu1");
    JobReport report =
        LogSuspects.add(QUIET, log(LogVerdict.Blame.NODE, null, null), List.of(dead));
    assertThat(report.suspects()).isEmpty();
    assertThat(report.verdict()).isEqualTo(Verdict.UNKNOWN);
    assertThat(report.notes()).singleElement().asString().contains("another job's log");
  }

  @ParameterizedTest
  @CsvSource({
    "GPU1.example.org, gpu1 null",
    "gpu12-ib0, gpu12 null",
    "::ffff:192.0.2.12, gpu12 null",
    "fe80::2:c903:0:1, gpu1 mlx5_0/1",
    "fe80::ba3f:d203:a6:12f0, gpu12 mlx5_3/1",
    "172.17.0.1, none",
    "192.0.2.3, none",
    "gpu1-2, none",
    "gpu, none"
  })
  void aNameCountsOnlyIfItFitsOneNode(String named, String expected) {
    assertThat(
            new NodeDirectory(NODES)
                .find(named)
                .map(place -> place.node() + " " + place.port())
                .orElse("none"))
        .isEqualTo(expected);
  }

  @Test
  void anErrorOnALinkPointsToBothEndsAndAccusesNeither() {
    JobReport report =
        LogSuspects.add(
            QUIET, log(LogVerdict.Blame.UNKNOWN, "gpu1", "fe80::ba3f:d203:a6:12f0"), List.of());
    assertThat(report.verdict()).isEqualTo(Verdict.NO_SIGN);
    assertThat(report.suspects())
        .extracting(it -> it.confidence().word() + " " + it.node() + " " + it.device())
        .containsExactly("hint gpu1 mlx5_0/1", "hint gpu12 mlx5_3/1");
  }

  @Test
  void aFaultInTheLogAccusesOnlyANodeOfTheJob() {
    JobReport own =
        LogSuspects.add(
            QUIET, log(LogVerdict.Blame.NODE, "gpu1", null), List.of(PORT_DOWN.on("gpu1")));
    assertThat(own.verdict()).isEqualTo(Verdict.HARDWARE_FAULT);
    assertThat(own.suspects()).singleElement().matches(it -> it.evidence().size() == 1);

    JobReport other =
        LogSuspects.add(
            QUIET, log(LogVerdict.Blame.NODE, "gpu5", null), List.of(PORT_DOWN.on("gpu5")));
    assertThat(other.verdict()).isEqualTo(Verdict.UNKNOWN);
    assertThat(other.suspects()).isEmpty();
    assertThat(other.notes())
        .singleElement()
        .asString()
        .contains("gpu5, which is none of the job's nodes");
  }

  @Test
  void theJobsOwnErrorAccusesNobody() {
    assertThat(
            LogSuspects.add(QUIET, log(LogVerdict.Blame.JOB, "gpu1", null), List.of()).suspects())
        .isEmpty();
  }
}
