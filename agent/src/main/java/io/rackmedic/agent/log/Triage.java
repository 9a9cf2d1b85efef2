package io.rackmedic.agent.log;

import io.rackmedic.agent.probe.LinkTestOutput;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges a saved kernel log, or a link test's output, in one pass and bounded memory. Each host in
 * it is judged by itself, and a line's age makes no difference.
 */
public final class Triage {
  private static final int LINES_OF_A_LINK_TEST = 50_000;
  static final int MAX_HOSTS = 12_000;
  private static final int LINES_TO_RECOGNISE = 200_000;
  private static final String SOURCES = " A log can come from 'dmesg', 'journalctl -k' or syslog.";

  /**
   * The answer of {@code rackmedic triage}.
   *
   * @param userSpaceLines lines that look like a driver's and were not written by the kernel
   * @param test present if the file holds the output of perftest or ibping
   * @param files present if several were given
   */
  public record Result(
      Health health,
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      long lines,
      long userSpaceLines,
      @Nullable LinkTestResult test,
      @Nullable List<FileVerdict> files) {}

  /** What one of several files says by itself. */
  public record FileVerdict(
      String name, Health health, long lines, @Nullable LinkTestResult test) {}

  private final LogCatalogue catalogue;
  private final HostNames names = new HostNames();
  private final Map<String, HostLog> hosts = new HashMap<>();
  private final CheckResult result = new CheckResult(KernelLogCheck.NAME);
  private final LinkTestOutput linkTest = new LinkTestOutput();
  private final LineSplitter splitter = new LineSplitter(this::take);
  private long lines;
  private long linkTestUntil = LINES_OF_A_LINK_TEST;
  private long userSpaceLines;
  private boolean recognised;

  private Triage(LogSettings settings) {
    catalogue = new LogCatalogue(settings);
  }

  /**
   * Reads a log, plain or gzipped.
   *
   * @param name what to call it in a complaint
   */
  public static Result of(InputStream log, String name, LogSettings settings) throws IOException {
    return unlessEmpty(log, name, settings)
        .orElseThrow(() -> new BadInputException(name + " is empty." + SOURCES));
  }

  static Optional<Result> unlessEmpty(InputStream log, String name, LogSettings settings)
      throws IOException {
    var triage = new Triage(settings);
    SavedLog.read(log, name, triage.splitter);
    if (triage.recognised || triage.linkTest.result().isPresent()) {
      return Optional.of(triage.result());
    }
    Map<Unread, Long> unread = triage.splitter.unread();
    if (unread.containsKey(Unread.DAMAGED_GZIP)) {
      throw new BadInputException(name + " is a damaged gzip file.");
    }
    if (triage.lines == 0 && unread.isEmpty()) {
      return Optional.empty();
    }
    throw new BadInputException(
        name
            + " is neither a kernel log nor the output of perftest or ibping"
            + unread.entrySet().stream()
                .findFirst()
                .map(first ->
                    ", as far as it was read: " + first.getKey().describe(first.getValue()))
                .orElse("")
            + "."
            + SOURCES);
  }

  private void take(String line) {
    if (LinkTestOutput.mayBeginAt(line)) {
      linkTestUntil = lines + LINES_OF_A_LINK_TEST;
    }
    // In a long ibping, the lines of the replies come before the summary.
    if (lines++ < linkTestUntil || (!recognised && linkTest.isOfInterest(line))) {
      linkTest.take(SavedLine.clean(line));
    }
    JsonLine.unreadIn(line).ifPresent(splitter::note);
    names.take(line);
    SavedLine saved = SavedLine.find(line).orElse(null);
    if (saved != null && saved.runsOn()) {
      splitter.note(Unread.JOINED_MESSAGES);
    }
    if (saved != null && saved.fromUserSpace() && !catalogue.drills()) {
      userSpaceLines += catalogue.match(LogLine.of(saved.message()), null).isPresent() ? 1 : 0;
    } else if (saved != null) {
      take(saved, names.of(saved));
    }
    if (!recognised && (lines <= LINES_TO_RECOGNISE || line.contains("kernel"))) {
      recognised = SavedLine.looksLikeKernelLog(line);
    }
  }

  private void take(SavedLine line, String host) {
    if (hosts.size() >= MAX_HOSTS && !hosts.containsKey(host)) {
      splitter.note(Unread.TOO_MANY_HOSTS);
      return;
    }
    HostLog log = hosts.computeIfAbsent(host, _ -> new HostLog(catalogue));
    log.take(line);
    recognised |= log.isRecognised();
  }

  private Result result() {
    hosts.forEach((host, log) ->
        log.findings()
            .forEach(finding -> result.raise(host.isEmpty() ? finding : finding.on(host))));
    splitter
        .unread()
        .forEach((cause, line) -> result.cannotTell(null, cause.describeWithAdvice(line)));
    LinkTestResult test = linkTest.result().orElse(null);
    if (test != null && test.blamesLink()) {
      result.raise(
          FindingKind.LINK_TEST_FAILED,
          Severity.FAILED,
          test.tool(),
          String.valueOf(test.problem()),
          "Run 'rackmedic check' at both ends, and repeat the test with another partner to see"
              + " which end is at fault.");
    } else if (test != null && !test.ok()) {
      result.cannotTell(
          null, test.tool() + " failed before it could test the link: " + test.problem());
    }
    List<Finding> findings = Finding.worstOfEach(result.findings());
    return new Result(
        Health.of(findings, result.blindSpots().isEmpty()),
        findings,
        result.blindSpots(),
        lines,
        userSpaceLines,
        test,
        null);
  }
}
