package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped probe, against a stand-in that takes NHC's options and answers in its words. */
class NhcProbeIT {
  private static final String NHC =
      """
      #!/bin/bash
      MARK_OFFLINE=1
      while getopts n:c:t:l: option; do
        case $option in c) checks=$OPTARG ;; t) TIMEOUT=$OPTARG ;; \\?) exit 10 ;; esac
      done
      shift $((OPTIND - 1))
      for setting; do eval "$setting"; done
      [ "$MARK_OFFLINE" = 0 ] || touch "$(dirname "$0")/told-slurm"
      die() { echo "ERROR:  nhc:  Health check failed:  ${*:2}"; exit "$1"; }
      [ -f "$checks" ] || exit 0
      . "$checks"
      """;

  @TempDir Path folder;

  private Program probe() throws Exception {
    return probe("1");
  }

  private Program probe(String timeout) throws Exception {
    Path nhc = Files.writeString(folder.resolve("nhc"), NHC);
    Files.setPosixFilePermissions(nhc, PosixFilePermissions.fromString("rwxr-xr-x"));
    var environment =
        Map.of(
            "PATH",
            folder + ":/usr/bin:/bin",
            "NHC_CHECKS",
            folder.resolve("checks").toString(),
            "NHC_TIMEOUT",
            timeout);
    return Program.start(folder, environment, Program.CHECKOUT.resolve("deploy/probes/nhc"))
        .finish(Duration.ofSeconds(60));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "true # 0 # OK: NHC passed",
        "die 1 'check_cmd_output: no match for a|b' # 2 # CRITICAL: NHC: check_cmd_output: no match"
            + " for a/b",
        "die 142 Script timed out. # 2 # CRITICAL: NHC: Script timed out.",
        "kill -KILL $$ # 2 # CRITICAL: NHC: it exited with 137"
      })
  void anyFailureIsCriticalAndSlurmIsLeftToTheCollector(String checks, int exitCode, String said)
      throws Exception {
    Files.writeString(folder.resolve("checks"), checks);

    Program run = probe();

    assertThat(run.out()).isEqualTo(said + "\n");
    assertThat(run.exitCode()).isEqualTo(exitCode);
    assertThat(folder.resolve("told-slurm")).doesNotExist();
  }

  @Tag("full")
  @Test
  void anNhcThatOutlivesItsOwnWatchdogIsCritical() throws Exception {
    Files.writeString(folder.resolve("checks"), "sleep 12");

    Program run = probe();

    assertThat(run.out()).isEqualTo("CRITICAL: NHC did not end within 1s\n");
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"60s", "0", "090"})
  void aMistypedTimeLimitFailsNoNode(String limit) throws Exception {
    Files.writeString(folder.resolve("checks"), "true");

    Program run = probe(limit);

    assertThat(run.out()).startsWith("UNKNOWN: NHC_TIMEOUT must be a number of seconds");
    assertThat(run.exitCode()).isEqualTo(3);
  }

  @Test
  void aMissingFileOfChecksIsNoPass() throws Exception {
    Program run = probe();

    assertThat(run.out()).startsWith("UNKNOWN: cannot read");
    assertThat(run.exitCode()).isEqualTo(3);
  }
}
