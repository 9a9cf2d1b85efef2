package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What repairs ask of systemd. Never {@code daemon-reload}, which takes GPUs away from containers.
 */
record Systemd(HostControl control) {
  private static final Duration QUERY_DEADLINE = Duration.ofSeconds(15);

  /**
   * When a unit was stopped cleanly, in the node's time since boot. Empty if it died, or is not
   * stopped.
   */
  Optional<Duration> cleanlyStoppedAt(String unit) throws IOException {
    Step step =
        control.run(
            "systemctl",
            List.of("show", "--property=ActiveState,Result,InactiveEnterTimestampMonotonic", unit),
            QUERY_DEADLINE);
    if (!step.succeeded()) {
      throw new IOException("systemctl does not answer: " + step.output());
    }
    Map<String, String> state = Numbers.table(step.output(), '=');
    return Numbers.parse(state.getOrDefault("InactiveEnterTimestampMonotonic", ""))
        .filter(micros ->
            micros > 0
                && "inactive".equals(state.get("ActiveState"))
                && "success".equals(state.get("Result")))
        .map(micros -> Duration.ofMillis(micros / 1000));
  }

  Step run(String verb, String unit) {
    return control.run("systemctl", List.of(verb, unit), Procedure.PROGRAM_DEADLINE);
  }
}
