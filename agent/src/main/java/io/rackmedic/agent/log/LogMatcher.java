package io.rackmedic.agent.log;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Matches one log's messages in order, because an earlier one may name the device. */
final class LogMatcher {
  private static final String PROBED_GPU = "NVRM: The NVIDIA GPU ";

  private final LogCatalogue catalogue;
  private @Nullable String probedGpu;
  private int linesOfProbedGpu;

  LogMatcher(LogCatalogue catalogue) {
    this.catalogue = catalogue;
  }

  Optional<LogMatch> match(String message) {
    // A GPU that is lost at probe is named two lines before the line that says so.
    linesOfProbedGpu = message.startsWith(PROBED_GPU) ? 0 : Math.min(linesOfProbedGpu + 1, 4);
    probedGpu =
        linesOfProbedGpu == 0
            ? LogCatalogue.addressIn(message).orElse(null)
            : linesOfProbedGpu > 3 ? null : probedGpu;
    return catalogue.match(message, message.startsWith("NVRM:") ? probedGpu : null);
  }
}
