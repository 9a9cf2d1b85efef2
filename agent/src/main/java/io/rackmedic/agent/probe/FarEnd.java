package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Asks the switch at the other end of an InfiniBand cable who it is. */
record FarEnd(HostControl control, LinkEnd end) {
  private static final String PROGRAM = "smpquery";
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  /**
   * Adds nothing if the package is missing, or the fabric keeps its management packets from hosts.
   */
  TestResult addTo(TestResult result) {
    if (!control.hasProgram(PROGRAM)) {
      return result;
    }
    String info = ask("nodeinfo");
    Optional<String> guid = field(info, "Guid");
    Optional<String> port = field(info, "LocalPort");
    if (guid.isEmpty() || port.isEmpty()) {
      return result;
    }
    return result
        .with(TestResult.SWITCH_GUID, guid.get())
        .with(TestResult.SWITCH_PORT, port.get())
        .with(TestResult.SWITCH, field(ask("nodedesc"), "Node Description").orElse(""));
  }

  /** By a directed route of one hop, which needs no LID. */
  private String ask(String attribute) {
    String port = Integer.toString(end.port());
    Step step =
        control
            .start(
                Launch.test(
                    PROGRAM,
                    List.of("-C", end.device(), "-P", port, "-D", attribute, "0," + port),
                    DEADLINE,
                    Map.of()))
            .await(() -> false);
    return step.succeeded() ? step.output() : "";
  }

  private static Optional<String> field(String output, String name) {
    return Pattern.compile("(?m)^" + name + ":\\.*(.+)$")
        .matcher(output)
        .results()
        .map(found -> found.group(1).strip())
        .findFirst();
  }
}
