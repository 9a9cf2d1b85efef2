package io.rackmedic.cli.client;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a stretch of the past. */
final class RangeOptions {
  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description =
          "How long ago (30d), a day (2026-03-01, from midnight UTC) or a moment"
              + " (2026-03-01T08:00:00Z).")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "WHEN", description = "In the same forms. Default: now.")
  @Nullable String until;

  String query() {
    return ApiClient.parameter("since", since) + ApiClient.parameter("until", until);
  }
}
