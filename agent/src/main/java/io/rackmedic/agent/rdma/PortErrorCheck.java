package io.rackmedic.agent.rdma;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Rising errors, flaps too short for a poll to see, and counters that have stopped counting. */
public record PortErrorCheck(Map<Threshold, Integer> thresholds) implements Check {

  private static final String CABLE = "Clean and reseat the cable at both ends, then replace it.";

  @Override
  public String name() {
    return "port-errors";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    Set<String> inUse =
        snapshot.get(RdmaPorts.class).inUse(snapshot.baseline()).stream()
            .map(RdmaPort::name)
            .collect(Collectors.toSet());
    if (!inUse.isEmpty()) {
      snapshot.get(PortCounters.class).ports().stream()
          .filter(port -> inUse.contains(port.name()))
          .forEach(port -> examine(port, result));
    }
  }

  private void examine(PortCounters.OfPort port, CheckResult result) {
    if (port.unread()) {
      result.cannotTell(
          port.name(), "the error counters of " + port.name() + " can no longer be read");
    } else if (!port.missing().isEmpty()) {
      result.cannotTell(
          port.name(),
          port.name()
              + " does not give these counters: "
              + port.missing().stream().map(PortCounter::file).collect(joining(", ")));
    }
    String errors =
        port.recent().entrySet().stream()
            .flatMap(rise ->
                rise
                    .getKey()
                    .threshold()
                    .flatMap(threshold -> threshold.exceededBy(rise.getValue(), thresholds))
                    .stream())
            .collect(joining("; "));
    if (!errors.isEmpty()) {
      result.raise(FindingKind.PORT_ERRORS, Severity.DEGRADED, port.name(), errors, CABLE);
    }

    long flaps = port.recent().getOrDefault(PortCounter.LINK_DOWNED, 0L);
    String downed =
        "the link went down "
            + Texts.count(flaps, "time")
            + " in the last "
            + Durations.format(PortTrends.FLAP_WINDOW);
    // Whether that is flapping is for the collector's score to say.
    if (flaps > 0) {
      result.raise(
          FindingKind.PORT_FLAPPED,
          Severity.INFO,
          port.name(),
          downed,
          "Nothing, if it was expected. If it recurs, check the cable and the switch port.");
    }

    String saturated =
        port.totals().entrySet().stream()
            .filter(total ->
                total.getKey().isLinkError()
                    && total.getKey().isSaturatedAt(total.getValue().longValue()))
            .map(total -> total.getKey().file())
            .collect(joining(", "));
    if (!saturated.isEmpty()) {
      result.raise(
          FindingKind.PORT_COUNTER_SATURATED,
          Severity.INFO,
          port.name(),
          "these counters are stuck at their maximum, and cannot count new errors: " + saturated,
          "Reset the port's counters with 'perfquery -R'.");
    }
  }
}
