package io.rackmedic.agent.tool;

import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.function.Predicate;

/** What a {@link ToolReader} has read, with the faults that stand from earlier readings. */
public interface ToolReading<R> {
  List<Finding> findings();

  /** Only what must outlast a restart, with each fault unconfirmed until it is read again. */
  R remembered();

  /** Without these faults and what was counted towards them. */
  R forgetting(Predicate<Finding.Key> faults);
}
