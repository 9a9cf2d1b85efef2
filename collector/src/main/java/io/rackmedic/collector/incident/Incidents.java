package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens an incident when many nodes that have something in common fail alike, and closes it when
 * few of them still do. A node can be in several, one for each of its symptoms.
 */
public final class Incidents {
  /** After that, a lone fault is no part of an incident that is as wide as a rack or a driver. */
  private static final int WINDOWS_TO_JOIN = 15;

  /** A switch can lose its ports one by one, so faults this far apart still point to it. */
  private static final Duration SWITCH_WINDOW = Duration.ofDays(1);

  /**
   * The site's say.
   *
   * @param window within which the faults must begin
   * @param labels those that say which nodes stand together
   */
  public record Rules(Duration window, List<String> labels) {
    public static final Rules DEFAULT = new Rules(Duration.ofMinutes(2), List.of("rack"));
  }

  /** All that is kept from one tick to the next, but the time of the last. */
  public record Memory(
      List<Incident> open, Map<String, Instant> calmSince, long opened, Reconnects reconnects) {}

  /** How far the fleet is back after the last start or stall. */
  public record Reconnects(
      Instant watchedSince, Instant leftAt, Instant backAt, Instant lastReturnAt, long unheard) {}

  private final Nodes nodes;
  private final Duration window;
  private final String idPrefix;
  private final ReconnectGrace grace;
  private final SymptomReader reader;
  private final CommonCause cause;
  // One that has no member for a moment stays open until it has been calm, as when ports flap.
  private final Map<String, Incident> open = new TreeMap<>();
  private final Map<String, Instant> calmSince = new HashMap<>();
  private long opened;
  private @Nullable Instant firstPollAt;

  /** The stored nodes must be there, and none may have connected. */
  public Incidents(Nodes nodes, Policy policy, Rules rules, long epoch) {
    var groups = new Groups(policy.site(), rules.labels());
    this.nodes = nodes;
    this.window = rules.window();
    this.idPrefix = epoch + "-i";
    this.grace = new ReconnectGrace(nodes, window);
    this.reader = new SymptomReader(nodes, policy.healing(), groups, grace, window);
    this.cause = new CommonCause(nodes, groups);
    nodes
        .all()
        .forEach(node ->
            node.faults().incidents().forEach(incident -> open.put(incident.id(), incident)));
  }

  public Memory memory() {
    return new Memory(List.copyOf(open.values()), Map.copyOf(calmSince), opened, grace.memory());
  }

  /** For a new instance with nothing open. */
  public void restore(Memory memory) {
    memory.open().forEach(incident -> open.put(incident.id(), incident));
    calmSince.putAll(memory.calmSince());
    opened = memory.opened();
    grace.restore(memory.reconnects());
  }

  /** Stands for a tick at that moment which changed nothing. */
  public void lookedAt(Instant moment) {
    grace.lookedAt(moment);
  }

  public void tick() {
    List<NodeState> concerned =
        nodes.all().stream()
            .filter(node -> !node.isUp() || !node.faults().all().isEmpty())
            .sorted(Comparator.comparing(NodeState::name))
            .toList();
    grace.follow(concerned);
    if (firstPollAt == null
        && concerned.stream().anyMatch(node -> node.scheduler().status().isPresent())) {
      firstPollAt = nodes.now();
    }
    var symptoms = new ArrayList<Symptom>();
    concerned.forEach(node -> nodes.isolate(node.name(), () -> symptoms.addAll(reader.of(node))));
    leave(
        symptoms.stream().filter(symptom -> !symptom.isLive() && incidentOf(symptom).isPresent()));
    symptoms.stream()
        .filter(Symptom::isLive)
        .collect(Collectors.groupingBy(Symptom::name, TreeMap::new, Collectors.toList()))
        .forEach(this::gather);
    List.copyOf(open.keySet()).forEach(id -> closeIfCalm(id, membersOf(id, symptoms)));
  }

  private void gather(String name, List<Symptom> alike) {
    Predicate<Symptom> isNew = symptom -> isFree(symptom) && isWithin(symptom.onset(), window);
    // A person may have resumed a node while we were down, and then its faults do not look new.
    Predicate<Symptom> pointsToSwitch =
        symptom -> symptom.ofPort() && isFree(symptom) && isWithin(symptom.onset(), SWITCH_WINDOW);
    if (alike.stream().noneMatch(isNew.or(pointsToSwitch))) {
      return;
    }
    List<Incident> accepting =
        open.values().stream()
            .filter(incident -> incident.symptom().equals(name) && acceptsNodes(incident, alike))
            .toList();
    for (Incident incident : accepting) {
      join(
          alike.stream()
              .filter(isAboutSwitch(incident, alike) ? isNew.or(pointsToSwitch) : isNew)
              .filter(symptom -> symptom.group(incident.shared()).isPresent()),
          incident);
    }
    if (alike.stream().noneMatch(isNew)) {
      if (firstPollAt != null && isWithin(firstPollAt, window)) {
        openFor(name, alike.stream().filter(pointsToSwitch).toList(), Group::isSwitch);
      }
      return;
    }
    // The first few to be heard of may have seemed to share something narrower than they do.
    Predicate<Symptom> isYoung =
        symptom ->
            incidentOf(symptom)
                .filter(incident ->
                    incident.symptom().equals(name) && isWithin(incident.openedAt(), window))
                .isPresent();
    openFor(name, alike.stream().filter(isNew.or(isYoung)).toList(), _ -> true);
    openFor(name, alike.stream().filter(pointsToSwitch).toList(), Group::isSwitch);
  }

  private boolean isFree(Symptom symptom) {
    return incidentOf(symptom).isEmpty()
        && !symptom.node().isBeingWorkedOn()
        && symptom.node().summary().away() == null;
  }

  private boolean acceptsNodes(Incident incident, List<Symptom> alike) {
    return isWithin(incident.openedAt(), window.multipliedBy(WINDOWS_TO_JOIN))
        // A node that boots while the server is down fails to mount, however late that is.
        || sharedBy(incident, alike).anyMatch(Group::isFileServer)
        || (isAboutSwitch(incident, alike)
            && membersOf(incident.id(), alike).stream()
                .anyMatch(member -> isWithin(member.onset(), SWITCH_WINDOW)));
  }

  private static boolean isAboutSwitch(Incident incident, List<Symptom> alike) {
    return sharedBy(incident, alike).anyMatch(Group::isSwitch);
  }

  /** An incident keeps only its group's name, but any symptom that could join it has the group. */
  private static Stream<Group> sharedBy(Incident incident, List<Symptom> alike) {
    return alike.stream().flatMap(symptom -> symptom.group(incident.shared()).stream());
  }

  private void openFor(String name, List<Symptom> pool, Predicate<Group> eligible) {
    cause
        .of(pool, eligible)
        .ifPresent(shared -> {
          List<Symptom> explained =
              pool.stream().filter(symptom -> symptom.groups().contains(shared)).toList();
          Incident incident =
              explained.stream()
                  .flatMap(symptom -> incidentOf(symptom).stream())
                  .min(Comparator.comparing(Incident::openedAt))
                  .map(first -> new Incident(first.id(), name, shared.name(), first.openedAt()))
                  .orElseGet(
                      () -> new Incident(idPrefix + ++opened, name, shared.name(), nodes.now()));
          open.put(incident.id(), incident);
          join(
              explained.stream()
                  .filter(symptom -> !incidentOf(symptom).equals(Optional.of(incident))),
              incident);
        });
  }

  /** The one or two that are left then have faults of their own. */
  private void closeIfCalm(String id, List<Symptom> members) {
    if (members.stream()
            .filter(member -> !member.node().isBeingWorkedOn())
            .map(member -> member.node().name())
            .distinct()
            .count()
        >= CommonCause.LEAST_NODES) {
      calmSince.remove(id);
    } else if (!isWithin(calmSince.computeIfAbsent(id, _ -> nodes.now()), window.dividedBy(2))) {
      leave(members.stream());
      open.remove(id);
      calmSince.remove(id);
    }
  }

  private List<Symptom> membersOf(String id, List<Symptom> symptoms) {
    return symptoms.stream()
        .filter(
            symptom -> incidentOf(symptom).filter(incident -> incident.id().equals(id)).isPresent())
        .toList();
  }

  /** As it is now, which may be later than the symptom's look at the node. */
  private Optional<Incident> incidentOf(Symptom symptom) {
    Faults faults = nodes.find(symptom.node().name()).orElseThrow().faults();
    return symptom.faults().stream().flatMap(key -> faults.incidentOf(key).stream()).findFirst();
  }

  private void join(Stream<Symptom> symptoms, Incident incident) {
    faultsByNode(symptoms)
        .forEach((node, faults) -> nodes.apply(node, new Input.JoinedIncident(incident, faults)));
  }

  private void leave(Stream<Symptom> symptoms) {
    faultsByNode(symptoms)
        .forEach((node, faults) -> nodes.apply(node, new Input.LeftIncident(faults)));
  }

  /** So that a node whose eight ports have failed takes one step of the policy, not eight. */
  private static Map<String, Set<Finding.Key>> faultsByNode(Stream<Symptom> symptoms) {
    return symptoms.collect(
        Collectors.groupingBy(
            symptom -> symptom.node().name(),
            TreeMap::new,
            Collectors.flatMapping(symptom -> symptom.faults().stream(), Collectors.toSet())));
  }

  private boolean isWithin(Instant moment, Duration span) {
    return moment.plus(span).isAfter(nodes.now());
  }
}
