package io.rackmedic.core.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.Texts;

/** Something that happened on a node and must reach the history, however late. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = Event.Unknown.class)
public sealed interface Event {
  /** A finding appeared, or changed its severity. */
  @JsonTypeName("raised")
  record Raised(Finding finding) implements Event {}

  /** A finding went away. */
  @JsonTypeName("cleared")
  record Cleared(Finding finding) implements Event {}

  /** A command came to an end. */
  @JsonTypeName("result")
  record Result(String commandId, ActionResult result) implements Event {
    public Result {
      commandId = Bounds.name(commandId);
    }

    /** In place of a command's id, for putting back what an interrupted repair took away. */
    public static final String RESTORING = "restoring";
  }

  /** A port's link went down this many times. */
  @JsonTypeName("flapped")
  record Flapped(String port, int times) implements Event {
    public Flapped {
      port = Texts.clip(port, 2 * Bounds.NAME);
    }
  }

  /** The agent was told to stop, as it is at a clean shutdown. */
  @JsonTypeName("leaving")
  record Leaving() implements Event {}

  /** The agent was told to read its settings again. */
  @JsonTypeName("reloaded")
  record Reloaded(String summary) implements Event {
    public Reloaded {
      summary = Texts.clip(summary, 1000);
    }
  }

  /** The spool overflowed or was damaged, and this many events are gone. */
  @JsonTypeName("gap")
  record Gap(long lost) implements Event {}

  /** The agent found its data folder to be a copy of this other node's, and started afresh. */
  @JsonTypeName("copied")
  record Copied(String from) implements Event {
    public Copied {
      from = Bounds.name(from);
    }
  }

  /** An event that only a newer agent knows. */
  @JsonTypeName("unknown")
  record Unknown() implements Event {}
}
