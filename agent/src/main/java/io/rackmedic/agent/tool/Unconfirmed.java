package io.rackmedic.agent.tool;

import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps a fault open while nothing shows that it is over. */
public final class Unconfirmed {
  private Unconfirmed() {}

  /** The faults among the findings. Mere information lapses. */
  public static List<Finding> of(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.severity().isFault())
        .map(finding -> finding.withStatus(FaultStatus.UNCONFIRMED))
        .toList();
  }

  /** What is seen now, and the earlier faults that this reading did not judge. */
  public static List<Finding> carryOver(
      List<Finding> earlier, List<Finding> seen, Predicate<Finding> judged) {
    return Finding.worstOfEach(
        Stream.concat(seen.stream(), of(earlier).stream().filter(judged.negate())).toList());
  }
}
