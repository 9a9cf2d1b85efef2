package io.rackmedic.collector.peers;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.NodeFacts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Nodes of the same hardware, and the odd ones among them. */
public final class Peers {
  /** The name of the check that its findings come from. */
  public static final String CHECK = "peers";

  private static final int LEAST_IN_AGREEMENT = 3;
  private static final double CLEAR_MAJORITY = 0.75;

  /**
   * What is compared of one node.
   *
   * @param hardware equal for nodes that should be alike
   */
  public record Member(
      String hardware, Map<Attribute, Attribute.Reading> readings, List<Port> ports) {
    /** As it takes part while it is in a rollout. */
    public Member amidUpgrades() {
      var kept = new EnumMap<Attribute, Attribute.Reading>(Attribute.class);
      kept.putAll(readings);
      kept.keySet().removeIf(Attribute::isSetByUpgrades);
      return new Member(hardware, kept, ports);
    }

    public static Member of(NodeFacts node) {
      var readings = new EnumMap<Attribute, Attribute.Reading>(Attribute.class);
      Stream.of(Attribute.values())
          .forEach(attribute ->
              attribute.of(node).ifPresent(reading -> readings.put(attribute, reading)));
      Stream<String> models =
          requireNonNullElse(node.gpus(), List.<Gpu>of()).stream()
              .flatMap(gpu -> Optional.ofNullable(gpu.model()).stream())
              .distinct()
              .sorted();
      return new Member(
          Stream.concat(
                  Stream.of(Traits.PRODUCT, Traits.ARCH, Traits.CPUS)
                      .map(trait -> node.traits().getOrDefault(trait, "")),
                  models)
              .collect(joining("/")),
          readings,
          node.activePorts());
    }
  }

  private record Question(String hardware, Attribute attribute) {}

  private record Majority(Attribute.Reading reading, int agree, int of) {}

  private final Map<Question, Majority> majorities = new HashMap<>();

  public Peers(Collection<Member> members) {
    var votes = new HashMap<Question, Map<Attribute.Reading, Integer>>();
    members.forEach(member ->
        member
            .readings()
            .forEach((attribute, reading) ->
                votes
                    .computeIfAbsent(
                        new Question(member.hardware(), attribute), _ -> new HashMap<>())
                    .merge(reading, 1, Integer::sum)));
    votes.forEach((question, counts) -> {
      int all = counts.values().stream().mapToInt(count -> count).sum();
      counts.forEach((reading, count) -> {
        if (count >= LEAST_IN_AGREEMENT && count >= CLEAR_MAJORITY * all) {
          majorities.put(question, new Majority(reading, count, all));
        }
      });
    });
  }

  /**
   * Where the node departs from a clear majority. Less hardware is a fault. More of it, or another
   * version, is only worth knowing: every rolling upgrade has a first node and a last.
   *
   * @param accepted what an operator has called normal for it, by attribute
   */
  public List<Finding> oddities(Member node, Map<String, String> accepted) {
    var findings = new ArrayList<Finding>();
    node.readings()
        .forEach((attribute, own) -> {
          Majority majority = majorities.get(new Question(node.hardware(), attribute));
          if (majority != null
              && !majority.reading().equals(own)
              && !own.text().equals(accepted.get(attribute.key()))
              && !(attribute == Attribute.PORT_RATES && differs(node, Attribute.ACTIVE_PORTS))) {
            findings.add(
                new Finding(
                    FindingKind.ODD_ONE_OUT.word(),
                    own.amount() < majority.reading().amount() ? Severity.DEGRADED : Severity.INFO,
                    attribute.key(),
                    null,
                    "it has "
                        + own.text()
                        + (attribute == Attribute.PORT_RATES ? unusualPorts(node, majority) : "")
                        + ", where "
                        + majority.agree()
                        + " of "
                        + majority.of()
                        + " nodes of its hardware have "
                        + majority.reading().text(),
                    "Bring it into line with the others. If it is meant to differ, run 'rackmedic"
                        + " accept' for this node.",
                    CHECK));
          }
        });
    return findings;
  }

  private boolean differs(Member node, Attribute attribute) {
    Majority majority = majorities.get(new Question(node.hardware(), attribute));
    return majority == null || !majority.reading().equals(node.readings().get(attribute));
  }

  private static String unusualPorts(Member node, Majority majority) {
    String names =
        node.ports().stream()
            .filter(port ->
                port.rateGbps() != null
                    && !majority
                        .reading()
                        .text()
                        .contains(" x " + port.rateGbps().toPlainString() + " Gb/s"))
            .map(Port::name)
            .collect(joining(", "));
    return names.isEmpty() ? "" : " (" + names + ")";
  }
}
