package io.rackmedic.agent.triage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.core.finding.Finding;
import java.io.ByteArrayInputStream;
import java.util.stream.IntStream;

/** Triage of texts in memory. All samples in this package are model-written. */
final class Pastes {
  private Pastes() {}

  /** The files are called 0, 1 and so on. */
  static Triage.Result triage(String... files) {
    return TriageOfFiles.of(
        IntStream.range(0, files.length).mapToObj(Integer::toString).toList(),
        name -> new ByteArrayInputStream(files[Integer.parseInt(name)].getBytes(UTF_8)),
        LogSettings.DEFAULT);
  }

  /** The kinds of the faults, or else the health. A tilde stands for a line break. */
  static String outcome(String text) {
    Triage.Result result = triage(text.replace('~', '\n'));
    String faults =
        result.findings().stream()
            .filter(Finding::isOpenFault)
            .map(Finding::kind)
            .distinct()
            .collect(joining(" "));
    return faults.isEmpty() ? result.health().word() : faults;
  }
}
