package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.probe.LinkTestOutput;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.cli.settings.TextFiles;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Judges a saved kernel log, or a link test's output, in one pass and constant memory. A line's age
 * makes no difference.
 */
public final class Triage {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int LINES_OF_A_LINK_TEST = 50_000;
  private static final int LINES_TO_RECOGNISE = 200_000;
  private static final Map<String, String> OTHER_PACKINGS =
      Map.of("fd377a58", "xz", "28b52ffd", "zstd", "425a68", "bzip2", "504b0304", "zip");

  /**
   * The answer of {@code rackmedic triage}.
   *
   * @param userSpaceLines lines that look like a driver's and were not written by the kernel
   * @param test present if the file holds the output of perftest or ibping
   */
  public record Result(
      Health health,
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      long lines,
      long userSpaceLines,
      @Nullable LinkTestResult test) {}

  private final LogCatalogue catalogue;
  private final LogMatcher matcher;
  private final LogTally tally;
  private final Verdict verdict = new Verdict(KernelLogCheck.NAME);
  private final LinkTestOutput linkTest = new LinkTestOutput();
  private long lines;
  private long userSpaceLines;
  private boolean recognised;

  private Triage(LogSettings settings) {
    catalogue = new LogCatalogue(settings);
    matcher = new LogMatcher(catalogue);
    tally = LogTally.ofSavedLog(catalogue);
  }

  /**
   * Reads a log, plain or gzipped.
   *
   * @param name what to call it in a complaint
   */
  public static Result of(InputStream log, String name, LogSettings settings) throws IOException {
    var triage = new Triage(settings);
    try {
      triage.read(unpack(log, name));
    } catch (EOFException | ZipException e) {
      if (!triage.recognised) {
        throw new BadInputException(name + " is a damaged gzip file: " + Texts.reason(e) + ".", e);
      }
      triage.verdict.cannotTell(
          null,
          "the gzip file is cut short or damaged after line "
              + triage.lines
              + ", so the rest was not judged");
    }
    if (!triage.recognised && triage.linkTest.result().isEmpty()) {
      throw new BadInputException(
          name
              + (triage.lines == 0
                  ? " is empty."
                  : " is not a kernel log, nor the output of perftest or ibping.")
              + " A log can come from 'dmesg', 'journalctl -k' or syslog.");
    }
    return triage.result();
  }

  private static InputStream unpack(InputStream raw, String name) throws IOException {
    var in = new PushbackInputStream(raw, 8);
    byte[] start = in.readNBytes(8);
    in.unread(start);
    String magic = HexFormat.of().formatHex(start);
    if (magic.startsWith("1f8b")) {
      return new GZIPInputStream(in, CHUNK_BYTES);
    }
    OTHER_PACKINGS.forEach((mark, packing) -> {
      if (magic.startsWith(mark)) {
        throw new BadInputException(
            name
                + " is a "
                + packing
                + " file. Unpack it into 'rackmedic triage -'"
                + (packing.equals("zip")
                    ? ", or if it is a capture, use 'rackmedic check --capture'."
                    : "."));
      }
    });
    if (magic.equals("4c504b5348485248")) {
      throw new BadInputException(
          name + " is a binary journal. Use 'journalctl -k --file FILE | rackmedic triage -'.");
    }
    return in;
  }

  private void read(InputStream raw) throws IOException {
    var in = new PushbackInputStream(raw, 4);
    byte[] start = in.readNBytes(4);
    in.unread(start);
    var splitter = new LineSplitter(this::take);
    try {
      Optional<Charset> wide = TextFiles.wideCharset(start);
      if (wide.isPresent()) {
        readWide(new InputStreamReader(in, wide.get()), splitter);
      } else {
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
          splitter.feed(chunk, count);
        }
      }
    } finally {
      splitter.finish();
    }
  }

  private static void readWide(InputStreamReader reader, LineSplitter splitter) throws IOException {
    char[] chunk = new char[CHUNK_BYTES];
    for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
      byte[] bytes = new String(chunk, 0, count).getBytes(UTF_8);
      splitter.feed(bytes, bytes.length);
    }
  }

  private void take(String line) {
    // In a long ibping, the lines of the replies come before the summary.
    if (lines++ < LINES_OF_A_LINK_TEST || (!recognised && linkTest.isOfInterest(line))) {
      linkTest.take(SavedLine.clean(line));
    }
    SavedLine saved = SavedLine.find(line).orElse(null);
    if (saved != null && saved.fromUserSpace() && !catalogue.drills()) {
      userSpaceLines += catalogue.match(saved.message(), null).isPresent() ? 1 : 0;
    } else if (saved != null) {
      LogHit hit = matcher.match(saved.message()).orElse(null);
      if (hit != null) {
        tally.take(hit, saved.message(), saved.host(), saved::millis);
        recognised = true;
      }
    }
    if (!recognised && (lines <= LINES_TO_RECOGNISE || line.contains("kernel"))) {
      recognised = SavedLine.looksLikeKernelLog(line);
    }
  }

  private Result result() {
    for (LogFindings.Judged judged : LogFindings.judge(tally.facts(), catalogue)) {
      judged.raise(
          verdict,
          judged.fact().mended() == LogFact.Mended.RECOVERED && judged.rule().selfHealing()
              ? "the log shows a recovery after it"
              : null);
    }
    LinkTestResult test = linkTest.result().orElse(null);
    if (test != null && test.blamesLink()) {
      verdict.raise(
          FindingKind.LINK_TEST_FAILED,
          Severity.FAILED,
          test.tool(),
          String.valueOf(test.problem()),
          "Run 'rackmedic check' at both ends, and repeat the test with another partner to see"
              + " which end is at fault.");
    } else if (test != null && !test.ok()) {
      verdict.cannotTell(null, test.tool() + " did not get to test the link: " + test.problem());
    }
    List<Finding> findings = Finding.worstOfEach(verdict.findings());
    return new Result(
        Health.of(findings, verdict.blindSpots().isEmpty()),
        findings,
        verdict.blindSpots(),
        lines,
        userSpaceLines,
        test);
  }
}
