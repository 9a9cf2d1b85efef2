package io.rackmedic.collector.census;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.peers.Attribute;
import io.rackmedic.collector.peers.Peers;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Requirement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds each node against its assigned profiles and its peers, whenever an inventory has changed.
 */
public final class Census {

  /** Until then modules load and links train. */
  public static final Duration AFTER_BOOT = Duration.ofMinutes(5);

  /** These already say what the node has less of. */
  private static final Map<String, Set<FindingKind>> SAID_BY =
      Map.of(
          Attribute.GPU_COUNT.key(), Set.of(FindingKind.GPU_LOST),
          Attribute.NVLINKS.key(), Set.of(FindingKind.NVLINK_DOWN),
          Attribute.ACTIVE_PORTS.key(),
              Set.of(FindingKind.PORT_DOWN, FindingKind.PORT_NO_SM, FindingKind.HCA_MISSING),
          Attribute.PORT_RATES.key(), Set.of(FindingKind.PORT_SLOW));

  private record Card(
      Inventory inventory,
      Peers.Member member,
      List<Requirement> requirements,
      boolean inRollout) {}

  private final Nodes nodes;
  private final Site site;
  private Map<String, Card> cards = Map.of();
  private Map<String, Set<Finding.Key>> suspected = Map.of();

  public Census(Nodes nodes, Site site) {
    this.nodes = nodes;
    this.site = site;
  }

  /** What the last round found, and the next must confirm. */
  public Map<String, Set<Finding.Key>> suspected() {
    return suspected;
  }

  public void suspect(Map<String, Set<Finding.Key>> found) {
    suspected = found;
  }

  /** One round. The caller may skip it while no node and no suspicion has changed. */
  public void take() {
    // Silent nodes vote too, or each restart of the collector would overturn the majorities.
    var latest = new HashMap<String, Card>();
    nodes
        .all()
        .forEach(node -> nodes.isolate(node.name(), () -> latest.put(node.name(), card(node))));
    cards = latest;
    var peers = new Peers(cards.values().stream().map(Card::member).toList());
    var seen = new HashMap<String, Set<Finding.Key>>();
    nodes.all().stream()
        .filter(node -> isSettled(node) && latest.containsKey(node.name()))
        .toList()
        .forEach(node -> nodes.isolate(node.name(), () -> judge(node, peers, seen)));
    suspected = seen;
  }

  @SuppressWarnings("ReferenceEquality") // A node keeps its inventory until an unequal one comes.
  private Card card(NodeState node) {
    Inventory inventory = node.inventory();
    Card known = cards.get(node.name());
    boolean inRollout = node.maintenance().upgrade() != null;
    if (known != null && known.inventory() == inventory && known.inRollout() == inRollout) {
      return known;
    }
    NodeFacts facts = NodeFacts.of(inventory);
    return new Card(
        inventory,
        inRollout ? Peers.Member.of(facts).amidUpgrades() : Peers.Member.of(facts),
        site.profilesOf(node.name()).stream()
            .flatMap(profile -> profile.evaluate(facts).stream())
            .filter(line -> line.status() != Requirement.Status.MET)
            .toList(),
        inRollout);
  }

  private static boolean isSettled(NodeState node) {
    return node.isUp()
        && node.hold().isEmpty()
        && node.repairs().running() == null
        && !node.isOutOfService()
        && requireNonNull(node.connection().session()).uptimeMillis() >= AFTER_BOOT.toMillis();
  }

  private void judge(NodeState node, Peers peers, Map<String, Set<Finding.Key>> seen) {
    Card card = requireNonNull(cards.get(node.name()));
    CollectorFindings own = node.own();
    Stream<Finding> oddities =
        peers.oddities(card.member(), own.accepted()).stream()
            .filter(oddity ->
                node.reported().findings().stream()
                    .noneMatch(finding ->
                        SAID_BY.getOrDefault(oddity.device(), Set.of()).stream()
                            .anyMatch(finding::is)));
    // What cannot be read now is no less odd than it was.
    Stream<Finding> unread =
        own.findings().stream()
            .filter(finding ->
                finding.check().equals(Peers.CHECK)
                    && card.member().readings().keySet().stream()
                        .noneMatch(attribute -> attribute.key().equals(finding.device())));
    List<Finding> found =
        Finding.worstOfEach(
            Stream.of(
                    card.requirements().stream().flatMap(line -> line.finding().stream()),
                    oddities,
                    unread)
                .flatMap(findings -> findings)
                .toList());
    if (!found.isEmpty()) {
      seen.put(node.name(), found.stream().map(Finding::key).collect(Collectors.toSet()));
    }
    // What is new must be there two rounds running.
    List<Finding> believed =
        found.stream()
            .filter(finding ->
                suspected.getOrDefault(node.name(), Set.of()).contains(finding.key())
                    || finding.isAmong(own.findings()))
            .toList();
    List<BlindSpot> blindSpots =
        card.requirements().stream().flatMap(line -> line.blindSpot().stream()).distinct().toList();
    var input = new Input.Judged(Set.of(Requirement.CHECK, Peers.CHECK), believed, blindSpots);
    if (!own.replacing(input.checks(), input.findings(), input.blindSpots()).equals(own)) {
      nodes.apply(node.name(), input);
    }
  }
}
