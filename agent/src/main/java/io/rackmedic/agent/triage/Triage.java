package io.rackmedic.agent.triage;

import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.agent.log.LineSplitter;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.SavedKernelLog;
import io.rackmedic.agent.log.SavedLine;
import io.rackmedic.agent.log.SavedLog;
import io.rackmedic.agent.log.Unread;
import io.rackmedic.agent.probe.LinkTestOutput;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.triage.job.JobErrors;
import io.rackmedic.agent.triage.job.JobLog;
import io.rackmedic.agent.triage.paste.Prompt;
import io.rackmedic.agent.triage.tool.ToolOutputs;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.LogVerdict;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Judges a saved text in one pass and bounded memory, by handing each line to every reader. */
public final class Triage {
  static final String CHECK = "triage";
  private static final int LINES_OF_A_LINK_TEST = 50_000;
  private static final int LINES_TO_RECOGNISE = 200_000;
  private static final List<String> KERNEL_TAGS =
      List.of("kernel: ", "kernel[0]", "=kernel", "\"kernel\"");
  private static final String SOURCES =
      " Triage reads kernel logs, the logs of NCCL and PyTorch jobs, Fabric Manager's log, and the"
          + " output of nccl-tests, nvidia-smi, ibstat, ibv_devinfo, mlxlink, 'dcgmi diag', 'lspci"
          + " -vv', perftest and ibping.";

  /**
   * The answer of {@code rackmedic triage}.
   *
   * @param userSpaceLines lines that look like a driver's and were not written by the kernel
   * @param test present if the file holds the output of perftest or ibping
   * @param verdict present if it holds a job's log
   * @param judged what it was found to hold, such as {@code kernel-log} or {@code nvidia-smi}
   * @param files present if several were given
   */
  public record Result(
      Health health,
      List<Finding> findings,
      List<BlindSpot> blindSpots,
      long lines,
      long userSpaceLines,
      @Nullable LinkTestResult test,
      @Nullable LogVerdict verdict,
      List<String> judged,
      @Nullable List<FileVerdict> files) {}

  /** What one of several files says by itself. */
  public record FileVerdict(
      String name, Health health, long lines, @Nullable LinkTestResult test) {}

  /** One file's answer, with what is needed to judge a job from several. */
  record OfFile(Result result, Optional<JobErrors> job) {}

  private final LineSplitter splitter = new LineSplitter(this::take);
  private final SavedKernelLog kernel;
  private final LinkTestOutput linkTest = new LinkTestOutput();
  private final JobLog job = new JobLog();
  private final ToolOutputs tools = new ToolOutputs();
  private final StrayLines strays = new StrayLines();
  private long lines;
  private long linkTestUntil = LINES_OF_A_LINK_TEST;

  private Triage(LogSettings settings) {
    kernel = new SavedKernelLog(settings, splitter::note);
  }

  /**
   * Reads a log, plain or gzipped.
   *
   * @param name what to call it in a complaint
   */
  public static Result of(InputStream log, String name, LogSettings settings) throws IOException {
    return unlessEmpty(log, name, settings)
        .orElseThrow(() -> new BadInputException(name + " is empty." + SOURCES))
        .result();
  }

  static Optional<OfFile> unlessEmpty(InputStream log, String name, LogSettings settings)
      throws IOException {
    var triage = new Triage(settings);
    SavedLog.read(log, name, triage.splitter);
    OfFile judged = triage.judge();
    if (!judged.result().judged().isEmpty()) {
      return Optional.of(judged);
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
            + " is neither a kernel log nor a job's log nor a known tool's output"
            + unread.entrySet().stream()
                .findFirst()
                .map(first ->
                    ", as far as it was read: " + first.getKey().describe(first.getValue()))
                .orElse("")
            + "."
            + SOURCES);
  }

  private void take(String raw) {
    String line = SavedLine.clean(raw);
    boolean fromKernel = isStampedByKernel(line);
    if (!fromKernel && LinkTestOutput.mayBeginAt(line)) {
      linkTestUntil = lines + LINES_OF_A_LINK_TEST;
    }
    // In a long ibping, the lines of the replies come before the summary.
    boolean mayBeOfTest = lines++ < linkTestUntil || (!isLog() && linkTest.isOfInterest(line));
    if (mayBeOfTest && !fromKernel) {
      linkTest.take(line);
    }
    boolean hasKernelSubject = kernel.take(line);
    if (!fromKernel && takeFromProgram(line)) {
      strays.takeKnown();
      return;
    }
    if (fromKernel || hasKernelSubject) {
      strays.takeKernels(line);
    } else {
      strays.take(splitter.lineNumber(), line);
    }
    if (!kernel.isRecognised()
        && (fromKernel
            || (job.isRecognised()
                ? hasKernelSubject && lines <= LINES_OF_A_LINK_TEST
                : lines <= LINES_TO_RECOGNISE || hasKernelTag(line)))) {
      kernel.tryToRecognise(line);
    }
  }

  private boolean isLog() {
    return kernel.isRecognised() || job.isRecognised();
  }

  /** A quick test, so that the usual line of a kernel log is spared the other readers. */
  private static boolean isStampedByKernel(String line) {
    return line.contains(" kernel: [");
  }

  private static boolean hasKernelTag(String line) {
    return line.contains("kernel") && KERNEL_TAGS.stream().anyMatch(line::contains);
  }

  private boolean takeFromProgram(String line) {
    if (Prompt.begins(line)) {
      tools.beginCommand();
      return true;
    }
    String host = kernel.hostOfBlock();
    if (!tools.isListening()) {
      return job.take(splitter.lineNumber(), line, host) || tools.take(line, host);
    }
    boolean ofTool = tools.take(line, host);
    // DCGM quotes CUDA's errors, in a table's row or in JSON.
    boolean quotes = ofTool && (line.stripTrailing().endsWith("|") || line.contains("\"warning"));
    return quotes || job.take(splitter.lineNumber(), line, host) || ofTool;
  }

  private OfFile judge() {
    var result = new CheckResult(KernelLogCheck.NAME);
    var judged = new ArrayList<String>();
    kernel.judge(result);
    if (kernel.isRecognised()) {
      judged.add(KernelLogCheck.NAME);
    }
    splitter
        .unread()
        .forEach((cause, line) -> result.cannotTell(null, cause.describeWithAdvice(line)));
    LinkTestResult test = linkTest.result().orElse(null);
    if (test != null) {
      judged.add(test.tool());
      judge(test, result);
    }
    judged.addAll(tools.judge(result));
    Optional<JobErrors> errors = job.finish(kernel.isRecognised());
    errors.ifPresent(found -> {
      judged.add(JobErrors.CHECK);
      found.findings().forEach(result::raise);
      found.doubt().ifPresent(result::cannotTell);
    });
    List<Finding> findings = Finding.worstOfEach(result.findings());
    LogVerdict verdict = errors.map(found -> verdict(found, findings)).orElse(null);
    // An error that was explained leaves many lines behind it that no pattern knows.
    boolean explained = test != null || (verdict != null && verdict.cause() != null);
    if (!explained && Health.of(findings, result.blindSpots().isEmpty()) == Health.HEALTHY) {
      strays
          .doubt(judged.equals(List.of(KernelLogCheck.NAME)))
          .ifPresent(reason -> result.cannotTell(new BlindSpot(CHECK, null, reason)));
    }
    return new OfFile(
        new Result(
            Health.of(findings, result.blindSpots().isEmpty()),
            findings,
            result.blindSpots(),
            lines,
            kernel.userSpaceLines(),
            test,
            verdict,
            List.copyOf(judged),
            null),
        errors);
  }

  private static void judge(LinkTestResult test, CheckResult result) {
    if (test.blamesLink()) {
      result.raise(
          FindingKind.LINK_TEST_FAILED,
          Severity.FAILED,
          test.tool(),
          String.valueOf(test.problem()),
          "Run 'rackmedic check' at both ends, and repeat the test with another partner to see"
              + " which end is at fault.");
    } else if (!test.ok()) {
      result.cannotTell(
          null, test.tool() + " failed before it could test the link: " + test.problem());
    }
  }

  /** A fault elsewhere in the text may be older than the job, so it is a lead and not the cause. */
  static LogVerdict verdict(JobErrors errors, List<Finding> findings) {
    LogVerdict own = errors.verdict();
    return findings.stream()
        .filter(finding -> own.blame() == LogVerdict.Blame.UNKNOWN && finding.isOpenFault())
        .findFirst()
        .map(fault ->
            new LogVerdict(
                own.blame(),
                own.summary(),
                "Start with "
                    + fault.title()
                    + (fault.host() == null ? "" : " on " + fault.host())
                    + ", which the text shows too. "
                    + own.next(),
                own.cause(),
                own.witnesses()))
        .orElse(own);
  }
}
