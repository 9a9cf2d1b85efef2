package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Which connection speaks for each node, and whether what it says can be taken in just now. */
final class AgentChannels {
  private final Map<String, AgentChannel> channels = new HashMap<>();
  private final Set<String> behind = new HashSet<>();
  private final FleetEngine engine;
  private final Committer committer;
  private final FleetView view;
  private final Clones clones;
  private final StallDetector stalls;
  private final Clock clock;
  private final BiConsumer<String, Input> apply;

  AgentChannels(
      FleetEngine engine,
      Committer committer,
      FleetView view,
      Clones clones,
      StallDetector stalls,
      Clock clock,
      BiConsumer<String, Input> apply) {
    this.engine = engine;
    this.committer = committer;
    this.view = view;
    this.clones = clones;
    this.stalls = stalls;
    this.clock = clock;
    this.apply = apply;
  }

  Set<String> nodes() {
    return channels.keySet();
  }

  Optional<AgentChannel> find(String node) {
    return Optional.ofNullable(channels.get(node));
  }

  Optional<String> addressOf(String node) {
    return find(node).map(AgentChannel::address);
  }

  void hear(String node, AgentChannel channel, AgentMessage message) {
    if (message instanceof AgentMessage.Hello hello) {
      Optional<String> refusal = whyNotAdmit(node, channel, hello);
      if (refusal.isPresent()) {
        channel.close(refusal.get());
        return;
      }
      AgentChannel earlier = channels.put(node, channel);
      if (earlier != null) {
        earlier.close("a newer connection speaks for this node");
      }
    }
    if (!channel.equals(channels.get(node))) {
      return;
    }
    if (committer.isFull() && view.storeWorks()) {
      flush();
    }
    if (message instanceof AgentMessage.Heartbeat
        || !(committer.isFull() || behind.contains(node))) {
      apply.accept(node, new Input.Heard(message));
    } else if (message instanceof AgentMessage.Hello) {
      disconnect(node, "the collector cannot write to its database");
    } else if (behind.add(node)) {
      // Its readings go on. What is not acknowledged stays in its spool.
      apply.accept(node, new Input.MessageDropped());
    }
  }

  private Optional<String> whyNotAdmit(
      String name, AgentChannel channel, AgentMessage.Hello hello) {
    Instant at = clock.now();
    return engine
        .find(name)
        .flatMap(
            node -> clones.refusal(node, hello, channel.address(), stalls.unbrokenSince(at), at));
  }

  /**
   * Commits. Once that works again, agents whose messages were dropped are disconnected, so that
   * they say it all again before anything is decided on what they said last.
   */
  void flush() {
    committer.flush();
    if (view.storeWorks()) {
      List.copyOf(behind).forEach(node -> disconnect(node, "the collector has its database again"));
    }
  }

  void closed(String node, AgentChannel channel) {
    if (channels.remove(node, channel) && engine.find(node).isPresent()) {
      behind.remove(node);
      apply.accept(node, new Input.Disconnected());
      committer.batch().heard(node, engine.find(node).orElseThrow().lastHeard());
    }
  }

  void disconnect(String node, String reason) {
    find(node)
        .ifPresent(channel -> {
          closed(node, channel);
          channel.close(reason);
        });
  }
}
