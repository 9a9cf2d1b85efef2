package io.rackmedic.agent.log;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Matches one host's messages in order, because a report may take several lines, and an earlier
 * message may say what a device is.
 */
final class LogMatcher {
  private static final String PROBED_GPU = "NVRM: The NVIDIA GPU ";

  private record Traced(LogMatch head, CallTrace trace) {}

  private final LogCatalogue catalogue;
  private final BiConsumer<LogMatch, LogLine> hits;
  private final FirmwareRecords records = new FirmwareRecords(this::matchWhole);
  private final LoggedDisks disks = new LoggedDisks();
  private @Nullable Traced traced;
  private @Nullable String probedGpu;
  private int linesOfProbedGpu;

  LogMatcher(LogCatalogue catalogue, BiConsumer<LogMatch, LogLine> hits) {
    this.catalogue = catalogue;
    this.hits = hits;
  }

  void take(LogLine line) {
    if (records.take(line)) {
      return;
    }
    disks.take(line);
    LogMatch hit = catalogue.match(line, nearbyGpu(line.text())).orElse(null);
    LogPattern pattern = hit == null ? null : catalogue.pattern(hit.rule());
    if (hit == null) {
      if (traced != null && !traced.trace().take(line)) {
        endTrace();
      }
    } else if (pattern != null && pattern.hasTrace()) {
      beginTrace(hit, pattern, line);
    } else if (pattern == null || pattern.on() == null || disks.isOwn(hit.device(), line)) {
      hits.accept(hit, line);
    }
  }

  /** A GPU that is lost at probe is named two lines before the line that says so. */
  private @Nullable String nearbyGpu(String message) {
    linesOfProbedGpu = message.startsWith(PROBED_GPU) ? 0 : Math.min(linesOfProbedGpu + 1, 4);
    probedGpu =
        linesOfProbedGpu == 0
            ? LoggedAddress.in(message).orElse(null)
            : linesOfProbedGpu > 3 ? null : probedGpu;
    return message.startsWith("NVRM:") ? probedGpu : null;
  }

  private void beginTrace(LogMatch head, LogPattern pattern, LogLine line) {
    // An oops has several heads, and the first says most. What goes by rate counts each time.
    boolean counted = pattern.rule() != null && pattern.rule().count() > 1;
    if (counted || traced == null || !traced.head().equals(head) || traced.trace().hasFrames()) {
      endTrace();
      traced = new Traced(head, new CallTrace(line));
    }
  }

  private void endTrace() {
    Traced ended = traced;
    traced = null;
    if (ended != null) {
      matchWhole(ended.trace().whole());
    }
  }

  private void matchWhole(LogLine report) {
    catalogue.match(report, null).ifPresent(hit -> hits.accept(hit, report));
  }

  /** Whether a report has begun whose end has not been seen. */
  boolean isUnfinished() {
    return traced != null || records.isUnfinished();
  }

  /** Judges what has begun as it stands, since not every report has a last line that says so. */
  void flush() {
    records.flush();
    endTrace();
  }
}
