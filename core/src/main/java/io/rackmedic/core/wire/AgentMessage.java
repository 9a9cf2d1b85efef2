package io.rackmedic.core.wire;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.text.Bounds;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From agent to collector. The first is a hello; a report follows the events that led to it. */
@JsonTypeInfo(
    use = JsonTypeInfo.Id.NAME,
    property = "type",
    defaultImpl = AgentMessage.Unknown.class)
public sealed interface AgentMessage {
  /**
   * Opens the conversation.
   *
   * @param actions the names of the actions that this agent can and may run
   * @param spoolId names the sequence in which this agent's events are numbered
   * @param features the words of the {@link Feature}s that this agent has
   * @param machine tells the machine from any other, whatever its name and its disk
   */
  @JsonTypeName("hello")
  record Hello(
      int protocol,
      String agentVersion,
      String bootId,
      String spoolId,
      List<String> actions,
      boolean simulated,
      @Nullable List<String> features,
      @Nullable String machine)
      implements AgentMessage {
    public Hello {
      if (Stream.concat(
                  Stream.of(agentVersion, bootId, spoolId, requireNonNullElse(machine, "")),
                  actions.stream())
              .anyMatch(text -> text.length() > 64)
          || actions.size() > 64) {
        throw new IllegalArgumentException("a field of the hello is too long");
      }
    }

    /** The hello of an agent of this version. */
    public Hello(
        int protocol,
        String agentVersion,
        String bootId,
        String spoolId,
        List<String> actions,
        boolean simulated) {
      this(
          protocol,
          agentVersion,
          bootId,
          spoolId,
          actions,
          simulated,
          Stream.of(Feature.values()).map(Feature::word).toList(),
          null);
    }

    public Hello from(@Nullable String other) {
      return new Hello(
          protocol, agentVersion, bootId, spoolId, actions, simulated, features, other);
    }

    public boolean has(Feature feature) {
      return features != null && features.contains(feature.word());
    }
  }

  /** The node's present state. */
  @JsonTypeName("report")
  record Report(long uptimeMillis, NodeReport report) implements AgentMessage {}

  /**
   * Values of series, each named by its position in the list last sent.
   *
   * @param series if present, replaces the list; a series without a value is not exported
   */
  @JsonTypeName("readings")
  record Readings(@Nullable List<Series> series, List<Integer> ids, List<Double> values)
      implements AgentMessage {
    public Readings {
      if (ids.size() != values.size()) {
        throw new IllegalArgumentException("ids and values differ in number");
      }
    }
  }

  /** An event, kept in the spool until it is acknowledged. Sequence numbers rise, with jumps. */
  @JsonTypeName("event")
  record Numbered(long sequence, Instant at, Event event) implements AgentMessage {}

  /**
   * A piece of the capture that a command asked for. The pieces come in order, before its result.
   *
   * @param zip in Base64
   */
  @JsonTypeName("capture")
  record CapturePart(String commandId, int index, int parts, String zip) implements AgentMessage {
    /** A multiple of three, so that the pieces' texts can be joined. */
    public static final int BYTES = 192 * 1024;

    public static final int MAX_PARTS = 32;

    public CapturePart {
      if (index < 0 || index >= parts || parts > MAX_PARTS || zip.length() > BYTES / 3 * 4) {
        throw new IllegalArgumentException("that is not a piece of a capture");
      }
    }
  }

  /** Answers an inquiry. */
  @JsonTypeName("answer")
  record Answer(long id, List<String> ips, @Nullable NcclStatus nccl) implements AgentMessage {
    public static final int MAX_IPS = 64;

    public Answer {
      ips = Bounds.texts(ips, MAX_IPS, 45);
    }
  }

  /** The agent is alive, and its last report still holds. */
  @JsonTypeName("heartbeat")
  record Heartbeat(long uptimeMillis) implements AgentMessage {}

  /** The agent is leaving for a collector with this higher epoch. */
  @JsonTypeName("superseded")
  record Superseded(long epoch) implements AgentMessage {}

  /** A message that only a newer agent knows. */
  @JsonTypeName("unknown")
  record Unknown() implements AgentMessage {}
}
