package io.rackmedic.agent.log;

import static io.rackmedic.agent.log.SavedLogs.gzip;
import static io.rackmedic.agent.log.SavedLogs.triage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.agent.triage.Triage;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.text.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TriageTest {
  private static final String XID =
      "NVRM: Xid (PCI:0000:3b:00): 79, pid=7, name=job, GPU has fallen off the bus.";
  private static final String FOUND = "failed gpu-xid 79 0000:3b:00.0";

  private static List<String> findings(byte[] log) throws IOException {
    return triage(log).findings().stream()
        .map(finding -> finding.shownSeverity().word() + " " + finding.title())
        .toList();
  }

  private static List<String> findings(String... lines) throws IOException {
    return findings(String.join("\n", lines).getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "[  812.004211] %s",
        "[  812.004211] [  T911] %s",
        "<4>[  812.004211] %s",
        "kern  :warn  : [Mon Mar  2 08:00:01 2026] %s",
        "[Mar 2 08:00] %s",
        "[  +0.000012] %s",
        "2026-03-02T08:00:01,004211+00:00 %s",
        "Mar  2 08:00:01 nvidia-dgx-01 kernel: [  812.004211] %s",
        "2026-03-02T08:00:01+0000 amdgpu-7 kernel: %s",
        "4,911,812004211,-,caller=T1;%s",
        "gpu07: [  812.004211] %s",
        "/var/log/kern.log:88:Mar  2 08:00:01 gpu07 kernel: %s",
        "> >     [  812.004211] %s",
        "\t`%s`",
        "\"%s\",",
        "    MESSAGE=%s",
        "{\"_TRANSPORT\":\"kernel\",\"_HOSTNAME\":\"nvidia-1\",\"MESSAGE\":\"%s\"}",
        "gpu07: {\"_CMDLINE\":\"a {b}\",\"MESSAGE\":\"%s\",\"SYSLOG_FACILITY\":\"0\"}",
        "{\"_TRANSPORT\":\"kernel\",\"MESSAGE\":\"%s",
        "{\n\t\"_TRANSPORT\" : \"kernel\",\n\t\"MESSAGE\" : \"%s\",\n}",
        "{\"dmesg\": [{\"pri\": 4, \"time\": 812.004211, \"msg\": \"%s\"}]}",
        "198.51.100.4: kern: warning: [2026-03-02T08:00:01.1Z]: %s",
        "\0\0\0\0[  812.004211] %s\r\n"
      })
  void anXidIsFoundHoweverTheLineWasSaved(String form) throws IOException {
    assertThat(findings(form.replace("%s", XID))).containsExactly(FOUND);
  }

  @Test
  void escapesInJsonAreUndone() throws IOException {
    String entry =
        "{\"MESSAGE\":\"NVRM: Xid (PCI:0000:3b:00): 79, name=\\u003c\\\"a\\/b\\\"\\u003e,\\nGPU"
            + " lost\"}";
    assertThat(triage(entry.getBytes(UTF_8)).findings().getFirst().evidence())
        .endsWith("name=<\"a/b\">, GPU lost");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"MESSAGE\":\"%s\",\"_TRANSPORT\":\"stdout\"}",
        "{\"SYSLOG_FACILITY\":\"1\",\"_TRANSPORT\":\"kernel\",\"MESSAGE\":\"%s\"}",
        "{\"_TRANSPORT\":\"syslog\",\"MESSAGE\":\"%s",
        "\"pri\": 12, \"msg\": \"%s\""
      })
  void jsonSaysWhatUserSpaceWrote(String form) throws IOException {
    byte[] log = ("[    0.000000] Linux version 6.8\n" + form.replace("%s", XID)).getBytes(UTF_8);
    assertThat(triage(log))
        .extracting(Triage.Result::health, Triage.Result::userSpaceLines)
        .containsExactly(Health.HEALTHY, 1L);
  }

  @Test
  void colourGzipAndUtf16MakeNoDifference() throws IOException {
    assertThat(
            findings(
                "\033[32m[  812.004211] \033[0m\033[33mNVRM\033[0m\033[33m: \033[0m\033[1m"
                    + XID.substring(6)
                    + "\033[0m"))
        .containsExactly(FOUND);
    assertThat(findings(gzip(XID.getBytes(UTF_8)))).containsExactly(FOUND);
    assertThat(findings(("\ufeffhello\r\n" + XID + "\r\n").getBytes(StandardCharsets.UTF_16LE)))
        .containsExactly(FOUND);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "NVRM: Xid (0000:3B:00): 48, Ch 1 | failed gpu-xid 48 0000:3b:00.0",
        "NVRM: Xid (PCI:0009:01:00 GPU-I:03 GPU-CI:00): 94, pid=1, Contained | info gpu-xid 94"
            + " 0009:01:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 13, pid=1, name=NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen"
            + " off the bus | info gpu-xid 13 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 45, pid='<unknown>', name=<unknown>, caused by previous Xid"
            + " 149 | info gpu-xid 45 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 146, TLW Nonfatal XC0 i0 Link 02 (0x1) | info gpu-xid 146"
            + " 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 146, pid=1, name=Nonfatal, TLW Fatal XC0 i0 Link 02 (0x1) |"
            + " failed gpu-xid 146 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 74, NVLink: fatal error detected on link 2(0x800000, 0x0, 0x0,"
            + " 0x0, 0x0, 0x0, 0x0) | info gpu-xid 74 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 74, NVLink: fatal error detected on link 2(0x0, 0x0, 0x10000,"
            + " 0x0, 0x0, 0x0, 0x0) | failed gpu-xid 74 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x2 (Node"
            + " Reboot Required) | failed gpu-xid 154 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x2 (Node Reboot"
            + " Required) to 0x0 (None) | info gpu-xid 154 0000:3b:00.0",
        "NVRM: Xid (PCI:0000:3b:00): 199, something new | degraded gpu-xid 199 0000:3b:00.0",
        "nvidia-nvswitch1: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 30 LTSSM Fault Up | failed"
            + " nvswitch-sxid 20034 0000:c4:00.0",
        "nvidia-nvswitch1: SXid (PCI:0000:c4:00.0): 12028, Non-fatal, Link 32 egress | info"
            + " nvswitch-sxid 12028 0000:c4:00.0",
        "nvidia-nvswitch1: SXid (PCI:0000:c4:00.0): 23001, Non-fatal, Link 1 | failed nvswitch-sxid"
            + " 23001 0000:c4:00.0",
        "NVRM: The NVIDIA GPU 0000:3b:00.0#012NVRM: (PCI ID: 10de:2330) installed in this system"
            + " has#012NVRM: fallen off the bus | failed gpu-lost 0000:3b:00.0"
      })
  void eachFormIsClassed(String line, String finding) throws IOException {
    assertThat(findings(line)).containsExactly(finding);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nvidia: module verification failed: signature and/or required key missing - tainting"
            + " kernel",
        "mlx5_core 0000:1a:00.0: PCIe slot advertised sufficient power (75W).",
        "amdgpu 0000:43:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block",
        "amdgpu 0000:43:00.0: amdgpu: 3 correctable hardware errors detected in umc block",
        "amdgpu 0000:43:00.0: amdgpu: socket: 0, die: 1, 4 uncorrectable hardware errors detected"
            + " in total in umc block",
        "mlx5_core 0000:1a:00.0: print_health_info:1:(pid 0): Health issue observed, firmware"
            + " internal error, severity(6) INFO:",
        "nouveau 0000:3b:00.0: unknown chipset (180000a1)",
        "NVRM: ignoring the legacy GPU 0000:01:00.0\n"
            + "NVRM: The NVIDIA probe routine failed for 1 device(s).",
        "nvme 0000:05:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer",
        "NVRM: GPU 0000:3b:00.0 is already bound to vfio-pci.\n"
            + "NVRM: The NVIDIA probe routine was not called for 1 device(s)."
      })
  void healthyLookAlikesRaiseNothing(String line) throws IOException {
    assertThat(findings("[    1.000000] " + line)).isEmpty();
  }

  @Test
  void everyPatternMatchesItsSampleAndNamesOnlyIdsThatExist() throws IOException {
    var catalogue = new LogCatalogue(LogSettings.DEFAULT);
    List<String> ids =
        Stream.concat(
                LogCatalogue.patterns().stream().map(LogPattern::id), Stream.of("xid", "sxid"))
            .toList();
    for (LogPattern pattern : LogCatalogue.patterns()) {
      var matched = new ArrayList<String>();
      var matcher = new LogMatcher(catalogue, (hit, _) -> matched.add(LogPattern.idIn(hit.rule())));
      pattern.sample().lines().map(String::strip).map(LogLine::of).forEach(matcher::take);
      matcher.flush();
      assertThat(matched).containsExactly(pattern.id());
      assertThat(pattern.mends()).isSubsetOf(ids);
      assertThat(pattern.cancels()).isSubsetOf(ids);
      assertThat(pattern.rule() == null ? List.<String>of() : pattern.rule().unlessFailed())
          .allMatch(start -> ids.stream().anyMatch(id -> id.startsWith(start)));
      List<Finding> found =
          triage(("[    1.000000] " + pattern.sample()).getBytes(UTF_8)).findings();
      assertThat(found.stream().map(Finding::kind).findFirst())
          .as(pattern.id())
          .isEqualTo(Optional.ofNullable(pattern.rule()).map(rule -> rule.kind().word()));
    }
  }

  @Test
  void aMessageOverSeveralLinesNamesItsGpu() throws IOException {
    assertThat(
            findings(
                "[ 9.000000] NVRM: The NVIDIA GPU 0000:3b:00.0",
                "     NVRM: (PCI ID: 10de:2330) installed in this system has",
                "     NVRM: fallen off the bus and is not responding"))
        .containsExactly("failed gpu-lost 0000:3b:00.0");
  }

  @Test
  void anSxidsFurtherLinesAreNotCounted() throws IOException {
    String head = "nvidia-nvswitch0: SXid (PCI:0000:c4:00.0): 20034, ";
    assertThat(
            triage(
                    (head
                            + "Fatal, Link 3\n"
                            + head
                            + "Severity 1 Engine instance 3\n"
                            + head
                            + "Data {0x1}")
                        .getBytes(UTF_8))
                .findings())
        .singleElement()
        .extracting(Finding::evidence)
        .asString()
        .endsWith("Fatal, Link 3");
  }

  @Test
  void aRecoveryInTheLogExcusesOnlyWhatHealsByItself() throws IOException {
    String reset = "amdgpu 0000:43:00.0: amdgpu: GPU reset(1) succeeded!";
    assertThat(
            findings(
                "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, signaled seq=1",
                reset))
        .containsExactly("info gpu-hang amdgpu");
    assertThat(
            findings(
                "amdgpu 0000:43:00.0: amdgpu: uncorrectable hardware error(X) detected!", reset))
        .containsExactly("failed gpu-ecc 0000:43:00.0");
    assertThat(
            findings(
                XID,
                "[ 1.000000] Linux version 6.8",
                "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.1"))
        .as("a reboot does not unsay it")
        .containsExactly(FOUND);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "12,911,812004211,-;",
        "<12>[  812.004211] ",
        "user  :warn  : [  812.004211] ",
        "Mar  2 08:00:01 gpu07 python3[4410]: ",
        "Mar  2 08:00:01 gpu07 root: ",
        "$ echo \""
      })
  void whatUserSpaceWroteCountsOnlyInADrill(String prefix) throws IOException {
    byte[] log = ("[    0.000000] Linux version 6.8\n" + prefix + XID).getBytes(UTF_8);
    assertThat(triage(log))
        .extracting(Triage.Result::health, Triage.Result::userSpaceLines)
        .containsExactly(Health.HEALTHY, 1L);
    assertThat(
            Triage.of(
                    new ByteArrayInputStream(log),
                    "log",
                    new LogSettings(List.of(), List.of(), true))
                .health())
        .isEqualTo(Health.FAILED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Dear support,\nour nvidia GPUs are slow.",
        "name,pci.bus_id\nNVIDIA H100,00000000:3B:00.0",
        "Mar  2 08:00:01 gpu07 sshd[1]: Accepted publickey",
        "[Mon Mar 02 08:00:01 2026] [error] File does not exist",
        "\u007fELF\0\0\1",
        "PK\3\4zip",
        "BZh91AY",
        "[    0.123456] INFO trainer: step 1",
        "2026-03-02 08:00:01 INFO Starting kernel: python3"
      })
  void aFileOfAnotherKindIsNeverHealthy(String text) {
    assertThatThrownBy(() -> triage(text.getBytes(UTF_8))).isInstanceOf(BadInputException.class);
  }

  @Test
  void oneHostsRecoveryDoesNotExcuseAnothersFault() throws IOException {
    String line = "Mar  2 08:00:01 %s kernel: NVRM: Xid (PCI:0000:3b:00): %s";
    String recovered =
        "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)";
    assertThat(findings(line.formatted("a", "119, x"), line.formatted("a", recovered)))
        .allMatch(finding -> finding.startsWith("info"));
    assertThat(findings(line.formatted("a", "119, x"), line.formatted("b", recovered)))
        .startsWith("failed gpu-xid 119 0000:3b:00.0");
  }

  @ParameterizedTest
  @CsvSource({"1, degraded", "60, info"})
  void aWindowGoesByTheLinesOwnTimes(int secondsApart, String severity) throws IOException {
    String error = " nvidia 0000:3b:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer";
    List<IntFunction<String>> stamps =
        List.of(
            at -> "[" + at + ".000000]",
            at -> "Mar  2 %02d:%02d:%02d a kernel:".formatted(at / 3600, at / 60 % 60, at % 60));
    for (IntFunction<String> stamp : stamps) {
      assertThat(
              findings(
                  IntStream.range(0, 120)
                      .mapToObj(line -> stamp.apply(line * secondsApart) + error)
                      .toArray(String[]::new)))
          .containsExactly(severity + " pcie-error 0000:3b:00.0");
    }
  }

  @Test
  void aGzipCutShortIsUnknown() throws IOException {
    byte[] whole =
        gzip(
            IntStream.range(0, 50_000)
                .mapToObj(line -> "[" + line + ".000000] eth0: line " + line)
                .collect(joining("\n"))
                .getBytes(UTF_8));
    assertThat(triage(Arrays.copyOf(whole, whole.length / 2)).health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void aFloodOfHarmlessDevicesCannotCrowdOutAFault() throws IOException {
    String flood =
        IntStream.range(0, 5000)
            .mapToObj(domain -> String.format("NVRM: Xid (PCI:%04x:00:00): 13, x", domain))
            .collect(joining("\n"));
    assertThat(findings(flood, XID)).hasSizeLessThanOrEqualTo(512).startsWith(FOUND);
  }

  @Property(seed = "5", tries = 1500)
  void noLogMakesItThrowOrHang(@ForAll("mangledLines") List<String> lines, @ForAll byte[] noise)
      throws IOException {
    var log = new ByteArrayOutputStream();
    log.write(String.join("\n", lines).getBytes(UTF_8));
    log.write(noise);
    try {
      assertThat(triage(log.toByteArray()).findings())
          .allMatch(finding -> !finding.advice().isBlank() && !finding.evidence().isBlank());
    } catch (BadInputException e) {
      assertThat(e).hasMessageStartingWith("log ");
    }
    lines.forEach(line -> assertThat(KernelRecord.parse(line)).isNotNull());
  }

  @Provide
  Arbitrary<List<String>> mangledLines() {
    List<String> pieces =
        Stream.concat(
                LogCatalogue.patterns().stream()
                    .flatMap(pattern ->
                        Stream.of(
                            pattern.sample(),
                            pattern.sample().substring(0, pattern.sample().length() / 2))),
                Stream.of(
                    XID,
                    "NVRM: Xid (",
                    "PCI:0000:3b:00): ",
                    "154, to 0x",
                    "99999999999999999999",
                    "4,1,2,-;",
                    ",",
                    ";",
                    "\033[",
                    "\"MESSAGE\":\"",
                    "\\",
                    "[",
                    "]",
                    " ".repeat(3000),
                    "a".repeat(3000),
                    "1 ".repeat(3000),
                    "nvidia ".repeat(1000)))
            .toList();
    return Arbitraries.of(pieces)
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts))
        .list()
        .ofMaxSize(4);
  }
}
