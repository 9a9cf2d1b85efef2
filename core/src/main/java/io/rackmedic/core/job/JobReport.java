package io.rackmedic.core.job;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether a node is why a job died, hangs or is slow.
 *
 * @param runs oldest first
 * @param suspects the most likely first
 * @param events what was open or happened on its nodes while it ran, oldest first
 * @param notes what else was seen, and what could not be judged
 * @param addresses present if they were asked for
 * @param log present if {@code rackmedic job} was given one
 */
public record JobReport(
    String job,
    Verdict verdict,
    String summary,
    List<JobRun> runs,
    List<Suspect> suspects,
    List<Event> events,
    List<String> notes,
    @Nullable List<Addresses> addresses,
    @Nullable LogVerdict log) {
  /** The answer, from the gravest. */
  public enum Verdict implements Word {
    HARDWARE_FAULT(2),
    HARDWARE_SUSPECTED(1),
    /** It makes no progress, and nothing points to the hardware. */
    HUNG(1),
    UNKNOWN(3),
    NO_SIGN(0);

    private final int exitCode;

    Verdict(int exitCode) {
      this.exitCode = exitCode;
    }

    public int exitCode() {
      return exitCode;
    }
  }

  /** How strongly a piece of evidence points to a node. */
  public enum Confidence implements Word {
    /** A fault on which jobs fail. */
    LIKELY,
    POSSIBLE,
    /** Where to look. By itself it says nothing of the hardware. */
    HINT
  }

  /**
   * A node, or one of its devices.
   *
   * @param evidence in sentences, the strongest first
   */
  public record Suspect(
      String node, @Nullable String device, Confidence confidence, List<String> evidence) {
    public static Suspect of(
        String node, @Nullable String device, Confidence confidence, String evidence) {
      return new Suspect(node, device, confidence, List.of(evidence));
    }
  }

  /**
   * A fault, a flap, an incident or a boot.
   *
   * @param from absent if it began before the history that is kept
   * @param until absent if it is still open; the same as {@code from} if it took no time
   */
  public record Event(
      String node,
      Kind kind,
      Severity severity,
      String text,
      @Nullable Instant from,
      @Nullable Instant until,
      @Nullable Finding finding) {
    public static final Comparator<Event> OLDEST_FIRST =
        Comparator.comparing(Event::from, Comparator.nullsFirst(Comparator.naturalOrder()));

    /** What it is. */
    public enum Kind implements Word {
      FINDING,
      FLAP,
      INCIDENT,
      REBOOT,
      /** What was reported then is lost. */
      GAP,
      /** Rackmedic had the job requeued or cancelled. */
      ACTION
    }
  }

  /**
   * How a log may name a node.
   *
   * @param portsByGuid each port's name, by its GUID
   */
  public record Addresses(String node, List<String> ips, Map<String, String> portsByGuid) {}

  /**
   * Lets someone with no account see this one job.
   *
   * @param path follows the collector's URL
   */
  public record Link(String path, Instant until) {}
}
