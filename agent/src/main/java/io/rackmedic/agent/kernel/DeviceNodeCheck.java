package io.rackmedic.agent.kernel;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.util.function.Function;

/** Holds one family of device nodes to the type, major and minor that its driver has now. */
public record DeviceNodeCheck(DeviceFamily family, Function<Snapshot, DeviceNodes> survey)
    implements Check {
  @Override
  public String name() {
    return family.word() + "-nodes";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    DeviceNodes nodes = survey.apply(snapshot);
    nodes.problems().stream()
        .filter(problem -> problem.family() == family)
        .forEach(problem -> result.cannotTell(problem.path(), problem.reason()));
    for (DeviceNode node : nodes.wrong(family)) {
      Severity severity = requireNonNullElse(node.ifMissing(), Severity.DEGRADED);
      String wanted = "character device " + node.major() + ":" + node.minor();
      if (node.found() == null) {
        result.raise(
            FindingKind.DEVICE_NODE_MISSING,
            severity,
            node.path(),
            node.path() + " does not exist; it should be " + wanted,
            "Make it with 'rackmedic check --fix'.");
      } else {
        result.raise(
            FindingKind.DEVICE_NODE_WRONG,
            severity,
            node.path(),
            node.path() + " is " + node.found().describe() + "; it should be " + wanted,
            "Replace it with 'rackmedic check --fix', and correct any boot script that makes it.");
      }
    }
  }

  public void export(Snapshot snapshot, Samples samples) {
    survey.apply(snapshot).of(family).stream()
        .filter(node -> node.ifMissing() != null || node.found() != null)
        .forEach(node -> samples.putFlag(Metric.DEVICE_NODE_OK, node.isRight(), node.path()));
  }
}
