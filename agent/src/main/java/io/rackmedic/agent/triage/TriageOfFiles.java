package io.rackmedic.agent.triage;

import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.probe.LinkTestResult;
import io.rackmedic.agent.triage.job.JobErrors;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges several files, each by itself. Their order says nothing about time, as {@code kern.log*}
 * shows, so a recovery in one never excuses a fault in another. Only job logs are judged together,
 * because each rank may have a file of its own.
 */
public final class TriageOfFiles {
  /** Opens a file by the name that it has in the answer. */
  public interface Opener {
    InputStream open(String name) throws IOException;
  }

  private final List<Triage.FileVerdict> files = new ArrayList<>();
  private final List<BlindSpot> blindSpots = new ArrayList<>();
  private final List<String> complaints = new ArrayList<>();
  private List<Finding> findings = List.of();
  private @Nullable LinkTestResult test;
  private long userSpaceLines;
  private final Set<String> judged = new LinkedHashSet<>();
  private @Nullable JobErrors job;

  private TriageOfFiles() {}

  /** A file that cannot be judged is a blind spot, unless no file can be. */
  public static Triage.Result of(List<String> names, Opener opener, LogSettings settings) {
    var all = new TriageOfFiles();
    for (String name : names) {
      try (InputStream log = opener.open(name)) {
        if (names.size() == 1) {
          return Triage.of(log, name, settings);
        }
        all.add(name, Triage.unlessEmpty(log, name, settings));
      } catch (IOException e) {
        all.passOver(name, "Cannot read " + name + ": " + Texts.reason(e) + ".");
      } catch (BadInputException e) {
        all.passOver(name, String.valueOf(e.getMessage()));
      }
    }
    return all.result();
  }

  private void add(String name, Optional<Triage.OfFile> file) {
    if (file.isEmpty()) {
      // As a log that has just been rotated is. Nothing in it went unread.
      files.add(new Triage.FileVerdict(name, Health.HEALTHY, 0, null));
      return;
    }
    Triage.Result result = file.get().result();
    judged.addAll(result.judged());
    file.get()
        .job()
        .map(errors -> errors.in(name))
        .ifPresent(errors -> job = job == null ? errors : job.and(errors));
    files.add(new Triage.FileVerdict(name, result.health(), result.lines(), result.test()));
    findings =
        Finding.worstOfEach(
            Stream.concat(
                    findings.stream(),
                    result.findings().stream().map(finding -> finding.withRemark("in " + name)))
                .toList());
    result.blindSpots().stream()
        .filter(spot -> !spot.check().equals(JobErrors.CHECK))
        .forEach(spot ->
            blindSpots.add(
                new BlindSpot(spot.check(), spot.device(), name + ": " + spot.reason())));
    userSpaceLines += result.userSpaceLines();
    if (test == null || (test.ok() && result.test() != null && !result.test().ok())) {
      test = result.test();
    }
  }

  private void passOver(String name, String complaint) {
    files.add(new Triage.FileVerdict(name, Health.UNKNOWN, 0, null));
    complaints.add(complaint);
    blindSpots.add(new BlindSpot(KernelLogCheck.NAME, null, complaint));
  }

  private Triage.Result result() {
    if (judged.isEmpty()) {
      throw new BadInputException(
          complaints.isEmpty() ? "Every file is empty." : String.join(" ", complaints));
    }
    if (job != null) {
      job.doubt().ifPresent(blindSpots::add);
    }
    return new Triage.Result(
        Health.of(findings, blindSpots.isEmpty()),
        findings,
        List.copyOf(blindSpots),
        files.stream().mapToLong(Triage.FileVerdict::lines).sum(),
        userSpaceLines,
        test,
        job == null ? null : Triage.verdict(job, findings),
        List.copyOf(judged),
        List.copyOf(files));
  }
}
