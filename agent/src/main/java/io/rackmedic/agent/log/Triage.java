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
import io.rackmedic.core.text.Texts;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Judges a saved kernel log, or a link test's output, in one pass and constant memory. A line's age
 * makes no difference.
 */
public final class Triage {
  private static final int LINES_OF_A_LINK_TEST = 50_000;
  private static final int LINES_TO_RECOGNISE = 200_000;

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
  private final LogAggregator aggregator;
  private final CheckResult result = new CheckResult(KernelLogCheck.NAME);
  private final LinkTestOutput linkTest = new LinkTestOutput();
  private long lines;
  private long userSpaceLines;
  private boolean recognised;

  private Triage(LogSettings settings) {
    catalogue = new LogCatalogue(settings);
    matcher = new LogMatcher(catalogue);
    aggregator = LogAggregator.ofSavedLog(catalogue);
  }

  /**
   * Reads a log, plain or gzipped.
   *
   * @param name what to call it in a complaint
   */
  public static Result of(InputStream log, String name, LogSettings settings) throws IOException {
    var triage = new Triage(settings);
    try {
      SavedLog.read(log, name, triage::take);
    } catch (EOFException | ZipException e) {
      if (!triage.recognised) {
        throw new BadInputException(name + " is a damaged gzip file: " + Texts.reason(e) + ".", e);
      }
      triage.result.cannotTell(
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
                  : " is neither a kernel log nor the output of perftest or ibping.")
              + " A log can come from 'dmesg', 'journalctl -k' or syslog.");
    }
    return triage.result();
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
      LogMatch hit = matcher.match(saved.message()).orElse(null);
      if (hit != null) {
        aggregator.take(hit, saved.message(), saved.host(), saved::millis);
        recognised = true;
      }
    }
    if (!recognised && (lines <= LINES_TO_RECOGNISE || line.contains("kernel"))) {
      recognised = SavedLine.looksLikeKernelLog(line);
    }
  }

  private Result result() {
    for (LogFindings.Classified judged : LogFindings.judge(aggregator.facts(), catalogue)) {
      boolean recovered =
          judged.fact().mended() == LogFact.Mended.RECOVERED && judged.rule().selfHealing();
      result.raise(
          judged.finding(
              recovered ? Judgement.over("the log shows a recovery after it") : Judgement.ACTIVE,
              result.check()));
    }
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
        test);
  }
}
