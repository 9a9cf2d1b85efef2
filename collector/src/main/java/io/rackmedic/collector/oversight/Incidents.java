package io.rackmedic.collector.oversight;

import static io.rackmedic.collector.policy.SharedCauses.SILENCE;
import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.Background;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.SharedCauses;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens one incident when many nodes that have something in common fail alike, and closes it when
 * they are well.
 */
public final class Incidents {
  private static final String HANG = FindingKind.DRIVER_HUNG.word();
  private static final int LEAST_NODES = 3;

  /** In however large a group, this many at once is no coincidence. */
  private static final int SURELY_NODES = 10;

  private static final double SHARE_OF_GROUP = 0.25;

  /** A narrower cause is preferred if it explains nearly as many. */
  private static final double NEARLY_AS_MANY = 0.8;

  /** A flapping port is quiet for a while between flaps. */
  private static final int WINDOWS_OF_QUIET = 5;

  /** After that, a lone fault is no part of an incident that is as wide as a rack or a driver. */
  private static final int WINDOWS_TO_JOIN = 15;

  /**
   * The site's say.
   *
   * @param window within which the faults must begin
   * @param labels those that say which nodes stand together
   */
  public record Rules(Duration window, List<String> labels) {
    public static final Rules DEFAULT = new Rules(Duration.ofMinutes(2), List.of("rack"));
  }

  /** Silence has no fault. */
  private record Symptom(
      NodeState node, @Nullable Finding fault, String name, Instant onset, List<String> groups) {}

  private final Nodes nodes;
  private final Policy policy;
  private final Rules rules;
  private final Groups groups;
  private final String idPrefix;
  private final Comeback comeback;
  private final Map<String, Instant> calmSince = new HashMap<>();
  private long opened;

  /** The stored nodes must be there, and none may have connected. */
  public Incidents(Nodes nodes, Policy policy, Rules rules, long epoch) {
    this.nodes = nodes;
    this.policy = policy;
    this.rules = rules;
    this.groups = new Groups(policy.site(), rules.labels());
    this.idPrefix = epoch + "-i";
    this.comeback = new Comeback(nodes, rules.window());
  }

  public void tick() {
    List<NodeState> concerned =
        nodes.all().stream()
            .filter(node ->
                !node.isUp()
                    || node.stored().past().incident() != null
                    || !node.stored().past().onsets().isEmpty())
            .sorted(Comparator.comparing(NodeState::name))
            .toList();
    comeback.follow(concerned);
    var members = new TreeMap<String, List<NodeState>>();
    concerned.forEach(node ->
        Optional.ofNullable(node.stored().past().incident())
            .ifPresent(incident ->
                members.computeIfAbsent(incident.id(), _ -> new ArrayList<>()).add(node)));
    List<Symptom> symptoms = concerned.stream().flatMap(this::symptoms).toList();
    symptoms.stream()
        .collect(Collectors.groupingBy(Symptom::name, TreeMap::new, Collectors.toList()))
        .forEach(this::gather);
    calmSince.keySet().retainAll(members.keySet());
    members.forEach((id, its) -> closeIfCalm(id, its, symptoms));
  }

  private Stream<Symptom> symptoms(NodeState node) {
    Background past = node.stored().past();
    Stream<Symptom> faults =
        node.findings().stream()
            .filter(finding ->
                finding.isOpenFault()
                    && (finding.is(FindingKind.PORT_NO_SM)
                        || finding.is(FindingKind.DRIVER_HUNG)
                        || policy.practice().ladders().stream()
                            .anyMatch(ladder -> ladder.isFor(finding))))
            .filter(fault ->
                !fault.is(FindingKind.PORT_FLAPPING)
                    || Optional.ofNullable(past.flaps().get(past.identityOf(fault.device())))
                        .filter(score ->
                            isWithin(score.at(), rules.window().multipliedBy(WINDOWS_OF_QUIET)))
                        .isPresent())
            .map(fault ->
                new Symptom(
                    node,
                    fault,
                    SharedCauses.symptomOf(fault),
                    past.onsets().getOrDefault(fault.title(), Instant.EPOCH),
                    groups.of(node, fault)));
    // After our start or stall every node is silent for a while, and that is not their doing.
    Duration patience = rules.window().dividedBy(2);
    boolean silent =
        !node.isUp()
            && node.passing().away() == null
            && ((!isWithin(node.lastHeard(), patience)
                    && !(comeback.isUnheard(node) && isWithin(comeback.lastReturnAt(), patience)))
                || (past.incident() != null && past.incident().symptom().equals(SILENCE)));
    Instant due =
        past.leftAt() == null
            ? (comeback.wentWithUs(node, patience) ? comeback.lastReturnAt() : node.lastHeard())
                .plus(patience)
            : past.leftAt().plus(policy.practice().away());
    return silent
        ? Stream.concat(
            faults, Stream.of(new Symptom(node, null, SILENCE, due, groups.ofPlace(node))))
        : faults;
  }

  private boolean isWithin(Instant moment, Duration span) {
    return moment.plus(span).isAfter(nodes.now());
  }

  private @Nullable Incident incidentOf(Symptom symptom) {
    return pastOf(symptom.node()).incident();
  }

  private boolean isUnexplained(Symptom symptom) {
    Incident incident = incidentOf(symptom);
    Finding fault = symptom.fault();
    return incident == null
        || (fault != null && SharedCauses.givesWay(incident, fault, symptom.node()));
  }

  private List<Incident> openFor(String name, List<Symptom> alike) {
    return alike.stream()
        .flatMap(symptom -> Optional.ofNullable(incidentOf(symptom)).stream())
        .filter(incident -> incident.symptom().equals(name))
        .distinct()
        .toList();
  }

  private void gather(String name, List<Symptom> alike) {
    List<Incident> open = openFor(name, alike);
    Predicate<Symptom> isFree =
        symptom ->
            isUnexplained(symptom)
                && !symptom.node().isInOtherHands()
                && symptom.node().passing().away() == null
                && isWithin(symptom.onset(), rules.window());
    for (Symptom symptom : alike) {
      open.stream()
          .filter(incident ->
              isFree.test(symptom)
                  && symptom.groups().contains(incident.shared())
                  && (Groups.isSwitch(incident.shared())
                      || isWithin(
                          incident.openedAt(), rules.window().multipliedBy(WINDOWS_TO_JOIN))))
          .findFirst()
          .ifPresent(
              incident -> nodes.apply(symptom.node().name(), new Input.Implicated(incident)));
    }
    if (alike.stream().noneMatch(isFree)) {
      return;
    }
    // The first few to be heard of may have seemed to share something narrower than they do.
    Predicate<Symptom> isYoung =
        symptom ->
            Optional.ofNullable(incidentOf(symptom))
                .filter(incident ->
                    incident.symptom().equals(name)
                        && isWithin(incident.openedAt(), rules.window()))
                .isPresent();
    List<Symptom> pool = alike.stream().filter(isFree.or(isYoung)).toList();
    commonCause(pool)
        .ifPresent(shared -> {
          List<Symptom> explained =
              pool.stream().filter(symptom -> symptom.groups().contains(shared)).toList();
          Optional<Incident> earlier =
              explained.stream()
                  .flatMap(symptom -> Optional.ofNullable(incidentOf(symptom)).stream())
                  .filter(incident -> incident.symptom().equals(name))
                  .min(Comparator.comparing(Incident::openedAt));
          var incident =
              earlier
                  .map(first -> new Incident(first.id(), name, shared, first.openedAt()))
                  .orElseGet(() -> new Incident(idPrefix + ++opened, name, shared, nodes.now()));
          explained.stream()
              .filter(symptom -> !incident.equals(incidentOf(symptom)))
              .forEach(
                  symptom -> nodes.apply(symptom.node().name(), new Input.Implicated(incident)));
        });
  }

  private Optional<String> commonCause(List<Symptom> pool) {
    var affected = new LinkedHashMap<String, Set<String>>();
    int widest = pool.stream().mapToInt(symptom -> symptom.groups().size()).max().orElse(0);
    IntStream.range(0, widest)
        .forEach(rank ->
            pool.stream()
                .filter(symptom -> rank < symptom.groups().size())
                .forEach(symptom ->
                    affected
                        .computeIfAbsent(symptom.groups().get(rank), _ -> new HashSet<>())
                        .add(symptom.node().name())));
    affected.values().removeIf(members -> members.size() < LEAST_NODES);
    if (affected.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Long> sizes =
        nodes.all().stream()
            .flatMap(node -> groups.ofAny(node).filter(affected::containsKey))
            .collect(Collectors.groupingBy(group -> group, Collectors.counting()));
    affected
        .entrySet()
        .removeIf(group ->
            group.getValue().size()
                < Math.min(
                    SURELY_NODES,
                    SHARE_OF_GROUP * (double) sizes.getOrDefault(group.getKey(), 0L)));
    Map<String, Double> explained = explainedNodes(pool);
    double most =
        affected.keySet().stream()
            .mapToDouble(group -> explained.getOrDefault(group, 0.0))
            .max()
            .orElse(0);
    return affected.keySet().stream()
        .filter(group -> explained.getOrDefault(group, 0.0) >= NEARLY_AS_MANY * most)
        .min(Comparator.comparingLong(group -> sizes.getOrDefault(group, 0L)));
  }

  /** By group. A switch explains only an eighth of a node whose eight ports have all failed. */
  private static Map<String, Double> explainedNodes(List<Symptom> pool) {
    var explained = new HashMap<String, Double>();
    for (List<Symptom> ofNode :
        pool.stream().collect(Collectors.groupingBy(symptom -> symptom.node().name())).values()) {
      ofNode.stream()
          .flatMap(symptom -> symptom.groups().stream())
          .collect(Collectors.groupingBy(group -> group, Collectors.counting()))
          .forEach((group, count) ->
              explained.merge(group, (double) count / ofNode.size(), Double::sum));
    }
    return explained;
  }

  /** The one or two that are left then have faults of their own. */
  private void closeIfCalm(String id, List<NodeState> members, List<Symptom> symptoms) {
    Incident incident = requireNonNull(members.getFirst().stored().past().incident());
    List<Symptom> ailing = symptomsOf(incident, symptoms);
    if (areMany(ailing) && ailing.stream().anyMatch(symptom -> isIn(id, symptom.node()))) {
      calmSince.remove(id);
    } else if (!isWithin(
        calmSince.computeIfAbsent(id, _ -> nodes.now()), rules.window().dividedBy(2))) {
      if (!incident.symptom().equals(HANG)) {
        passHangsOn(id, symptoms);
      }
      members.stream()
          .filter(node -> isIn(id, node))
          .forEach(node -> nodes.apply(node.name(), new Input.IncidentOver()));
    }
  }

  /**
   * Shared hangs that outlast an incident go straight back to theirs, or into a new one. In a
   * moment between the two, a drained node's GPU would be reset.
   */
  private void passHangsOn(String id, List<Symptom> symptoms) {
    List<Symptom> hangs = symptoms.stream().filter(each -> each.name().equals(HANG)).toList();
    List<Symptom> left =
        hangs.stream().filter(hang -> isIn(id, hang.node()) && isSpokenFor(hang)).toList();
    List<Incident> earlier =
        left.stream().flatMap(hang -> setAsideBy(hang).stream()).distinct().toList();
    for (Incident older : earlier) {
      if (areMany(symptomsOf(older, hangs))) {
        Incident home = asItIsNow(older);
        left.stream()
            .filter(hang -> isLentBy(older, hang))
            .forEach(hang -> nodes.apply(hang.node().name(), new Input.Implicated(home)));
      }
    }
    List<Symptom> rest =
        left.stream()
            .filter(hang -> isIn(id, hang.node()) && !hang.node().isInOtherHands())
            .toList();
    commonCause(rest)
        .map(shared -> new Incident(idPrefix + ++opened, HANG, shared, nodes.now()))
        .ifPresent(incident ->
            rest.stream()
                .filter(hang -> isIn(id, hang.node()) && hang.groups().contains(incident.shared()))
                .forEach(hang -> nodes.apply(hang.node().name(), new Input.Implicated(incident))));
  }

  /** What a young incident's nodes share may have been named anew. */
  private Incident asItIsNow(Incident incident) {
    return nodes.all().stream()
        .flatMap(node -> Optional.ofNullable(node.stored().past().incident()).stream())
        .filter(open -> open.id().equals(incident.id()))
        .findFirst()
        .orElse(incident);
  }

  /** Those that keep it open. */
  private List<Symptom> symptomsOf(Incident incident, List<Symptom> symptoms) {
    return symptoms.stream()
        .filter(each -> each.name().equals(incident.symptom()) && !each.node().isInOtherHands())
        .filter(each -> isIn(incident.id(), each.node()) || isLentBy(incident, each))
        .toList();
  }

  private static boolean areMany(List<Symptom> symptoms) {
    return symptoms.stream().map(each -> each.node().name()).distinct().count() >= LEAST_NODES;
  }

  /** A node that has taken its hang into another incident still counts for the one that it left. */
  private boolean isLentBy(Incident incident, Symptom symptom) {
    return setAsideBy(symptom).filter(left -> left.id().equals(incident.id())).isPresent()
        && isSpokenFor(symptom);
  }

  private Optional<Incident> setAsideBy(Symptom symptom) {
    return Optional.ofNullable(pastOf(symptom.node()).setAside());
  }

  private boolean isSpokenFor(Symptom hang) {
    return SharedCauses.speaksFor(requireNonNull(hang.fault()), pastOf(hang.node()));
  }

  private Background pastOf(NodeState node) {
    return nodes.find(node.name()).orElseThrow().stored().past();
  }

  private boolean isIn(String id, NodeState node) {
    Incident incident = pastOf(node).incident();
    return incident != null && incident.id().equals(id);
  }
}
