package io.rackmedic.core.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** From collector to agent. */
@JsonTypeInfo(
    use = JsonTypeInfo.Id.NAME,
    property = "type",
    defaultImpl = CollectorMessage.Unknown.class)
public sealed interface CollectorMessage {
  /**
   * Answers a hello. The epoch rises with each start of a collector.
   *
   * @param time by the collector's clock
   * @param sequence of the last event that it has taken from the spool that the hello names
   */
  @JsonTypeName("welcome")
  record Welcome(
      long epoch,
      long heartbeatMillis,
      Guidance guidance,
      @Nullable Instant time,
      @Nullable Long sequence)
      implements CollectorMessage {
    /** As an older collector sends it. */
    public Welcome(long epoch, long heartbeatMillis, Guidance guidance) {
      this(epoch, heartbeatMillis, guidance, null, null);
    }
  }

  /**
   * What the collector remembers for the node. It is sent again when it changes.
   *
   * @param drain why the node is to take no job, once the guards have granted that
   * @param accepted the faults that an operator has just accepted, which the node is to forget, and
   *     no others. Where it is absent, a new generation of the baseline means all of them.
   */
  @JsonTypeName("guidance")
  record Guidance(
      Baseline baseline,
      @Nullable Hold hold,
      @Nullable String drain,
      @Nullable List<Finding.Key> accepted)
      implements CollectorMessage {
    public Guidance(Baseline baseline, @Nullable Hold hold, @Nullable String drain) {
      this(baseline, hold, drain, null);
    }
  }

  /** Every event up to this one is on the collector's disk. */
  @JsonTypeName("ack")
  record Ack(long sequence) implements CollectorMessage {}

  /** Answers a heartbeat, with the time by the collector's clock. An older one gives none. */
  @JsonTypeName("alive")
  record Alive(@Nullable Instant time) implements CollectorMessage {}

  /** Another collector leads. A welcome follows if this one takes over. */
  @JsonTypeName("standby")
  record StandingBy() implements CollectorMessage {}

  /**
   * Asks for one action, on one boot of the node, before a moment in its time since boot.
   *
   * @param orderedBy the operator, whose order also holds under a hold
   */
  @JsonTypeName("command")
  record Order(
      String id,
      long epoch,
      String bootId,
      long expiresAtUptimeMillis,
      Action action,
      @Nullable String orderedBy)
      implements CollectorMessage {}

  /** Stops a test that is running. A repair always runs to its end. */
  @JsonTypeName("cancel")
  record Cancel(String id) implements CollectorMessage {}

  /**
   * Asks for the node's IP addresses. It changes nothing, and an older agent does not answer.
   *
   * @param job if present, NCCL's status port is asked about this job too
   */
  @JsonTypeName("inquiry")
  record Inquiry(long id, @Nullable String job) implements CollectorMessage {}

  /** A command that this version does not wholly understand, and so must refuse. Never sent. */
  @JsonTypeName("unreadable-command")
  record UnreadableOrder(String id, String reason) implements CollectorMessage {}

  /** A message that only a newer collector knows. */
  @JsonTypeName("unknown")
  record Unknown() implements CollectorMessage {}

  /** Passes over what it does not know, except in a command. */
  static CollectorMessage decode(String json) throws MalformedException {
    JsonNode tree = Json.read(json, JsonNode.class);
    if (!tree.path("type").asText().equals("command") || !tree.path("id").isTextual()) {
      return Json.read(json, CollectorMessage.class);
    }
    try {
      return Json.readStrictly(json, CollectorMessage.class);
    } catch (MalformedException e) {
      return new UnreadableOrder(tree.path("id").asText(), String.valueOf(e.getMessage()));
    }
  }
}
