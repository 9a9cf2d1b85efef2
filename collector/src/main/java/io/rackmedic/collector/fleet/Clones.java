package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Scores;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Keeps a second machine from taking a node's place, and names it. A node that has booted again
 * looks the same at first, but is never heard from its earlier boot again.
 */
final class Clones {
  private static final String CHECK = "identity";
  private static final String ADVICE =
      "Stop the agent on the copy. Give it a name of its own and an empty data folder.";

  /** Longer than an agent waits between its tries, and than most reboots take. */
  private static final Duration REMEMBERED_FOR = Duration.ofMinutes(5);

  /** What a machine sent just before it crashed may still be on its way. */
  private static final Duration IN_FLIGHT = Duration.ofSeconds(2);

  /** More than an agent that loses its connection again and again would manage in that time. */
  private static final int MAX_DISPLACEMENTS = 5;

  private static final Duration DISPLACEMENTS_WITHIN = Duration.ofMinutes(1);

  /** How often a live connection has been replaced by one from the same boot. */
  private record Displacements(Instant since, int count) {}

  /** A machine that has been turned away. After a restart only its finding is known. */
  private record Rival(String bootId, String address, Instant firstAt, Instant lastAt) {}

  private final Function<String, Optional<NodeState>> nodes;
  private final Duration heartbeat;
  private final Map<String, Rival> rivals = new TreeMap<>();
  private final Map<String, Displacements> displacements = new HashMap<>();

  Clones(Function<String, Optional<NodeState>> nodes, Duration heartbeat) {
    this.nodes = nodes;
    this.heartbeat = heartbeat;
  }

  void load(NodeState node, Instant now) {
    if (node.own().hasClone()) {
      rivals.put(node.name(), new Rival("", "", now, now));
    }
  }

  /** Why this hello may not speak for the node, in words for the agent's log. */
  Optional<String> refusal(
      NodeState node, AgentMessage.Hello hello, String address, Instant watchedSince, Instant now) {
    Rival known = rivals.get(node.name());
    boolean again = known != null && known.bootId().equals(hello.bootId());
    boolean otherMachine = node.inventory().isOfAnotherMachineThan(hello.machine());

    Instant lastSign = Collections.max(List.of(node.lastHeard(), watchedSince));
    boolean taken =
        node.connection().session() != null
            && node.lastHeard().plus(heartbeat.multipliedBy(2)).isAfter(now);
    if (!otherMachine && hello.bootId().equals(node.bootId())) {
      if (taken) {
        countDisplacement(node, address, now);
      }
      return Optional.empty();
    }
    // The machine that had the name gets time to come back from our restart, or from its own.
    boolean awaited =
        node.own().hasClone()
            ? (again || otherMachine) && lastSign.plus(REMEMBERED_FOR).isAfter(now)
            : otherMachine
                && (again ? lastSign : watchedSince).plus(heartbeat.multipliedBy(3)).isAfter(now);
    if (!taken && !awaited) {
      if (!node.own().hasClone()) {
        rivals.remove(node.name());
      }
      return Optional.empty();
    }
    Instant firstAt = known == null ? now : known.firstAt();
    rivals.put(node.name(), new Rival(hello.bootId(), address, firstAt, now));
    return Optional.of(
        "another machine or an earlier boot has this name. A copy needs a name of its own and an"
            + " empty data folder");
  }

  /** A copy of a running machine has its boot id too, so only their taking turns gives it away. */
  private void countDisplacement(NodeState node, String address, Instant now) {
    Displacements counted =
        displacements.merge(
            node.name(),
            new Displacements(now, 1),
            (old, first) ->
                old.since().plus(DISPLACEMENTS_WITHIN).isAfter(now)
                    ? new Displacements(old.since(), old.count() + 1)
                    : first);
    Rival known = rivals.get(node.name());
    if (counted.count() >= MAX_DISPLACEMENTS
        || (known != null && known.bootId().equals(node.bootId()))) {
      rivals.put(node.name(), new Rival(node.bootId(), address, counted.since(), now));
    }
  }

  /** Gives the inputs that raise and clear the findings, by node. */
  Map<String, Input> review(Function<String, Optional<String>> addresses, Instant now) {
    var inputs = new TreeMap<String, Input>();
    for (String name : List.copyOf(rivals.keySet())) {
      Rival rival = requireNonNull(rivals.get(name));
      NodeState node = nodes.apply(name).orElse(null);
      boolean named = node != null && node.own().hasClone();
      if (node == null || !rival.lastAt().plus(REMEMBERED_FOR).isAfter(now)) {
        rivals.remove(name);
        if (named) {
          inputs.put(name, judged(List.of()));
        }
      } else if (!named && node.lastHeard().isAfter(rival.firstAt().plus(IN_FLIGHT))) {
        inputs.put(name, judged(List.of(finding(node, addresses.apply(name), rival))));
      }
    }
    return inputs;
  }

  private static Input judged(List<Finding> findings) {
    return new Input.Judged(Set.of(CHECK), findings, List.of());
  }

  private static Finding finding(NodeState node, Optional<String> address, Rival rival) {
    String evidence =
        ("two machines claim this name, so nothing is repaired. When it was found, the one%s (boot"
                + " id %s) had the name, and the one at %s (boot id %s) asked for it")
            .formatted(
                address.map(" at "::concat).orElse(""),
                node.bootId(),
                rival.address(),
                rival.bootId());
    return new Finding(
        FindingKind.NODE_CLONED.word(),
        Severity.DEGRADED,
        Scores.Subject.NODE.name(),
        null,
        evidence,
        ADVICE,
        CHECK);
  }
}
