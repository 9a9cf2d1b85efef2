package io.rackmedic.collector.recording;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.core.text.Word;
import java.time.Instant;

/**
 * What every decision depends on besides the nodes. It is recorded when it changes.
 *
 * @param watchedSince when the collector started, or came out of a long stall
 */
@JsonTypeName("conditions")
public record Conditions(Instant watchedSince, boolean storeWorks, SchedulerState scheduler)
    implements RecordedInput {
  /** Whether there is a scheduler, and whether it has lately answered. */
  public enum SchedulerState implements Word {
    NONE,
    UP,
    DOWN
  }
}
