package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rackmedic.agent.triage.Triage;
import io.rackmedic.agent.triage.TriageOfFiles;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.text.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Triage never calls healthy what it has not read. */
class UnreadInputTest {
  private static final String QUIET = "[    0.000000] Linux version 6.8\n";
  private static final String XID = "[  812.004211] NVRM: Xid (PCI:0000:3b:00): 119, Timeout\n";
  private static final String HARMLESS = "[  811.000000] NVRM: Xid (PCI:0000:3b:00): 13, x";

  private static byte[] plain(String text) {
    return text.getBytes(UTF_8);
  }

  private static byte[] gzip(String text) throws IOException {
    return SavedLogs.gzip(plain(text));
  }

  private static byte[] join(byte[]... files) {
    var joined = new ByteArrayOutputStream();
    Stream.of(files).forEach(joined::writeBytes);
    return joined.toByteArray();
  }

  /** As from a pipe, which gives only so much at a time. */
  private static Triage.Result triage(byte[] log, int bytesAtOnce) throws IOException {
    InputStream pipe =
        new ByteArrayInputStream(log) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            return super.read(buffer, offset, Math.min(length, bytesAtOnce));
          }

          @Override
          public synchronized int available() {
            return 0;
          }
        };
    return Triage.of(pipe, "log", LogSettings.DEFAULT);
  }

  static Stream<Arguments> hiddenXids() throws IOException {
    String entry = "{\"_TRANSPORT\":\"kernel\",\"MESSAGE\":%s}";
    return Stream.of(
        arguments("at line 2, there is compressed", join(plain(QUIET), gzip(XID))),
        arguments("at line 2, something else follows", join(gzip(QUIET), plain(XID))),
        arguments("something else follows", join(gzip(QUIET), gzip(QUIET), plain("x"))),
        arguments("compressed", SavedLogs.gzip(join(plain(QUIET), gzip(XID)))),
        arguments("at line 2, the encoding", join(plain(QUIET), XID.getBytes(UTF_16LE))),
        arguments("encoding", join(plain(QUIET), XID.getBytes(UTF_16))),
        arguments("at line 2, the encoding", join(QUIET.getBytes(UTF_16LE), plain(XID))),
        arguments("encoding", join(QUIET.getBytes(UTF_16LE), XID.getBytes(UTF_16BE))),
        arguments("encoding", join(QUIET.getBytes(UTF_16LE), gzip(XID))),
        arguments("at line 2, a line is longer", plain(QUIET + "x".repeat(22_000) + XID)),
        arguments("several messages", plain(QUIET + HARMLESS + " " + XID)),
        arguments("several messages", plain(QUIET + HARMLESS + "\\n" + XID)),
        arguments(
            "several messages",
            plain(entry.formatted("\"eth0: up\"") + entry.formatted('"' + XID.strip() + '"'))),
        arguments("list of bytes", plain(entry.formatted("[78,86,82,77,255]"))));
  }

  @ParameterizedTest
  @MethodSource("hiddenXids")
  void whatWasNotReadMakesItUnknownWithTheCause(String cause, byte[] log) throws IOException {
    for (int bytesAtOnce : List.of(1, 7, 1 << 16)) {
      Triage.Result result = triage(log, bytesAtOnce);
      assertThat(result.health()).isEqualTo(Health.UNKNOWN);
      assertThat(result.blindSpots()).anyMatch(spot -> spot.reason().contains(cause));
    }
  }

  @Test
  void aFaultThatWasReadKeepsItsVerdict() throws IOException {
    Triage.Result result = triage(join(plain(XID), gzip(QUIET)), 100);
    assertThat(result.health()).isEqualTo(Health.FAILED);
    assertThat(result.blindSpots()).hasSize(1);
  }

  @Test
  void aLinkTestAfterALongKernelLogIsRead() throws IOException {
    String test = "  RDMA_Write BW Test\n Completion with error at client\n";
    assertThat(triage(plain(QUIET + "x\n".repeat(50_000) + test), 1 << 16).health())
        .isEqualTo(Health.FAILED);
  }

  @Test
  void anXidFarAlongALineIsRead() throws IOException {
    assertThat(triage(plain(QUIET + "nvidia ".repeat(1000) + XID), 100).health())
        .isEqualTo(Health.FAILED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 9, 20, 1 << 16})
  void whatWasReadWholeIsHealthy(int bytesAtOnce) throws IOException {
    for (byte[] log :
        List.of(
            gzip(QUIET),
            join(gzip(QUIET), gzip(""), gzip(QUIET)),
            join(plain(QUIET), new byte[5000], plain(QUIET)),
            (QUIET + "\033[1musb 1-1: Product: Caf\u00e9\033[0m\n").getBytes(ISO_8859_1),
            plain(QUIET + "$ dmesh\bg\007\n" + "y\n".repeat(20)),
            (QUIET + "\u2500".repeat(80) + "\nCaf\u00e9 \u65e5\u672c\n").getBytes(UTF_16))) {
      assertThat(triage(log, bytesAtOnce).health()).isEqualTo(Health.HEALTHY);
    }
  }

  private static Triage.Result triageFiles(String... names) throws IOException {
    Map<String, byte[]> files =
        Map.of(
            "quiet", plain(QUIET),
            "empty", new byte[0],
            "notes", plain("Dear support"),
            "fault.gz", gzip(XID),
            "recovery",
                plain(
                    "NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x1 (GPU"
                        + " Reset Required) to 0x0 (None)"));
    return TriageOfFiles.of(
        List.of(names),
        name -> {
          if (!files.containsKey(name)) {
            throw new NoSuchFileException(name);
          }
          return new ByteArrayInputStream(files.get(name));
        },
        LogSettings.DEFAULT);
  }

  @Test
  void theWorstOfSeveralFilesDecidesAndNoneExcusesAnother() throws IOException {
    Triage.Result result = triageFiles("quiet", "fault.gz", "recovery", "notes");
    assertThat(result.health()).isEqualTo(Health.FAILED);
    assertThat(result.findings().getFirst().evidence()).endsWith("(in fault.gz)");
    assertThat(result.files())
        .extracting(Triage.FileVerdict::health)
        .containsExactly(Health.HEALTHY, Health.FAILED, Health.HEALTHY, Health.UNKNOWN);
  }

  @Test
  void anEmptyFileAmongThemIsNoDoubtButAnUnreadOneIs() throws IOException {
    assertThat(triageFiles("empty", "quiet").health()).isEqualTo(Health.HEALTHY);
    Triage.Result result = triageFiles("quiet", "absent");
    assertThat(result.health()).isEqualTo(Health.UNKNOWN);
    assertThat(result.blindSpots())
        .extracting(BlindSpot::reason)
        .containsExactly("Cannot read absent: no such file or directory.");
    assertThatThrownBy(() -> triageFiles("empty", "notes"))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith("notes is neither");
  }
}
