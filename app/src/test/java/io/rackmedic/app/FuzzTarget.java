package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.capture.CaptureReader;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.LogState;
import io.rackmedic.agent.probe.LinkTestOutput;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.agent.triage.Triage;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.runtime.settings.ProfileFile;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * Each parser that we wrote, with what is done next with its result. It may refuse an input, and
 * throw nothing else.
 */
enum FuzzTarget implements Word {
  AGENT_MESSAGES,
  COLLECTOR_MESSAGES,
  KERNEL_LOG,
  PERFTEST,
  HOSTLIST,
  PROFILE,
  CAPTURE,
  /** A capture's entries as text, since a changed zip seldom gets past its checksums. */
  CAPTURE_ENTRIES,
  /**
   * These two take the input as values to swap into sound JSON, which changed bytes seldom leave
   * sound.
   */
  AGENT_VALUES,
  CAPTURE_VALUES;

  private static final Path FROZEN = Path.of("src/test/resources/frozen");
  private static final String BETWEEN_ENTRIES = "\n=====";

  void take(byte[] input) throws IOException, MalformedException {
    String text = new String(input, UTF_8);
    switch (this) {
      case AGENT_MESSAGES -> new HostileNodeFleet().hear(text.lines().limit(60).toList());
      case COLLECTOR_MESSAGES -> {
        if (CollectorMessage.decode(text) instanceof CollectorMessage.Order order) {
          assertThat(order.action().target())
              .matches("[\\w./: ][\\w./: -]*|")
              .doesNotContain(" -", "../");
        }
      }
      case KERNEL_LOG -> {
        var files = new MemoryFiles();
        files.putBytes(KernelLog.PATH, input);
        Json.write(
            new KernelLogSource(
                    files,
                    Shared.CATALOGUE,
                    MountSettings.DEFAULT,
                    LogState.EMPTY,
                    () -> Duration.ofDays(1))
                .read()
                .memory());
        Json.write(Triage.of(new ByteArrayInputStream(input), "log", LogSettings.DEFAULT));
      }
      case PERFTEST -> {
        var output = new LinkTestOutput();
        text.lines().forEach(output::take);
        output
            .result()
            .map(LinkTestResult::gbps)
            .ifPresent(gbps -> assertThat(gbps).isFinite().isNotNegative());
      }
      case HOSTLIST -> {
        Set<String> names = Hostlist.expand(text);
        assertThat(names).allMatch(Hostlist::isName);
        assertThat(names.size() > 2000 || Hostlist.expand(Hostlist.compress(names)).equals(names))
            .isTrue();
      }
      case PROFILE -> Json.write(ProfileFile.parse("profile", text).evaluate(Shared.FACTS));
      case CAPTURE ->
          Json.write(CaptureReader.open(new ByteArrayInputStream(input), "archive").check());
      case CAPTURE_ENTRIES -> CAPTURE.take(zipped(input));
      case AGENT_VALUES -> AGENT_MESSAGES.take(Shared.MESSAGES.swapped(input).getBytes(UTF_8));
      case CAPTURE_VALUES ->
          CAPTURE_ENTRIES.take(Shared.ENTRIES.swapped(input).getBytes(ISO_8859_1));
    }
  }

  List<byte[]> seeds() throws IOException {
    byte[] capture = Files.readAllBytes(FROZEN.resolve("1/capture.zip"));
    return switch (this) {
      case AGENT_MESSAGES ->
          List.of(
              frozen("1/agent-messages.jsonl"),
              frozen("2/agent-messages.jsonl"),
              frozen("3/agent-messages.jsonl"));
      case COLLECTOR_MESSAGES ->
          texts(
              (Files.readString(FROZEN.resolve("1/collector-messages.jsonl"))
                      + Files.readString(FROZEN.resolve("2/collector-messages.jsonl")))
                  .lines());
      case KERNEL_LOG ->
          texts(
              Value.ofDocument("patterns", TextFiles.resource(LogCatalogue.class, "patterns.yaml"))
                  .list()
                  .stream()
                  .map(pattern -> "4,1,5000000,-;" + pattern.required("sample").text() + "\n"),
              "4,2,6000000,-;NVRM: Xid (PCI:0000:18:00): 119, pid=7, name=job, Timeout\n",
              "Jan  2 03:04:05 gpu01 kernel: [  12.5] nvidia-nvswitch0: SXid (PCI:0000:05:00.0):"
                  + " 20034, Fatal, Link 3\n");
      case PERFTEST ->
          texts(
              Stream.of(
                  """
                  RDMA_Write BW Test
                   #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]
                   65536 5000 390.1 389.2 0.74
                  """,
                  """
                  RDMA_Read Latency Test
                   #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]
                   2 1000 1.1 2.2 1.2
                  """,
                  """
                  20 packets transmitted, 19 received, 5% packet loss
                  rtt min/avg/max = 0.01/0.02/0.03 ms
                  """,
                  "results: {MsgSize: 65536, BW_average: 12.5, MsgRate: 0.1}\n"));
      case HOSTLIST -> texts(Stream.of("gpu[001-004,010],login1", "r[1-2]n[08-11].ib a b"));
      case PROFILE ->
          List.of(
              frozen("1/profile.yaml"),
              Files.readAllBytes(Program.CHECKOUT.resolve("deploy/profiles/training.yaml")));
      case CAPTURE -> List.of(capture);
      case AGENT_VALUES, CAPTURE_VALUES -> List.of(new byte[30]);
      case CAPTURE_ENTRIES -> List.of(unzipped(capture));
    };
  }

  private static byte[] frozen(String name) throws IOException {
    return Files.readAllBytes(FROZEN.resolve(name));
  }

  private static List<byte[]> texts(Stream<String> some, String... more) {
    return Stream.concat(some, Stream.of(more)).map(text -> text.getBytes(UTF_8)).toList();
  }

  static byte[] unzipped(byte[] archive) throws IOException {
    var text = new StringBuilder();
    try (var zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        text.append(BETWEEN_ENTRIES)
            .append(entry.getName())
            .append('\n')
            .append(new String(zip.readAllBytes(), ISO_8859_1));
      }
    }
    return text.toString().getBytes(ISO_8859_1);
  }

  private static byte[] zipped(byte[] entries) throws IOException {
    var archive = new ByteArrayOutputStream();
    var names = new HashSet<String>();
    try (var zip = new ZipOutputStream(archive)) {
      zip.setLevel(0);
      for (String entry : new String(entries, ISO_8859_1).split(BETWEEN_ENTRIES, -1)) {
        String[] parts = entry.split("\n", 2);
        if (parts.length == 2 && parts[0].length() < 1000 && names.add(parts[0])) {
          zip.putNextEntry(new ZipEntry(parts[0]));
          zip.write(parts[1].getBytes(ISO_8859_1));
        }
      }
    }
    return archive.toByteArray();
  }

  private static final class Shared {
    static final LogCatalogue CATALOGUE = new LogCatalogue(LogSettings.DEFAULT);
    static final NodeFacts FACTS = HostileNodeFleet.facts();
    static final JsonValues MESSAGES = new JsonValues(messages());
    static final JsonValues ENTRIES = new JsonValues(entries());

    /** Twice over, numbered in order, so that events meet what the reports have set up. */
    private static String messages() {
      var sequence = new AtomicInteger();
      String all =
          Stream.of(1, 2, 3)
              .map(release ->
                  TextFiles.read(FROZEN.resolve(release + "/agent-messages.jsonl"), "the samples"))
              .collect(joining());
      return Pattern.compile("\"sequence\":\\d+")
          .matcher(all.repeat(2))
          .replaceAll(_ -> "\"sequence\":" + sequence.incrementAndGet())
          .replaceAll("(\"commandId\":)\"[^\"]*\"", "$1\"ORDER\"");
    }

    private static String entries() {
      try {
        return new String(unzipped(frozen("1/capture.zip")), ISO_8859_1);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
