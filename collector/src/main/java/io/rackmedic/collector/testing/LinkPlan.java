package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs ports until each has passed, or the blame is as clear as it can be made. */
final class LinkPlan implements TestPlan {
  private static final Duration BESIDE_SOAK = Duration.ofMinutes(15);
  private static final int MAX_REFUSING_LENDERS = 8;

  private final String run;
  private final TestRequest request;
  private final Set<String> subjects;
  private final int soakSeconds;
  private final TestRules rules;
  private final @Nullable PartnerBudget loans;
  private final Nodes fleet;
  private final BiConsumer<String, TestResult> results;
  private final Map<String, PortEvidence> evidenceByPort = new LinkedHashMap<>();
  private final Map<String, List<PortEvidence>> byNode = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();
  private int nodesWithoutPorts;

  /** With no budget, an operator has asked for it, and it may borrow what it needs. */
  LinkPlan(
      String run,
      TestRequest request,
      Set<String> subjects,
      Duration soak,
      TestRules rules,
      @Nullable PartnerBudget loans,
      Nodes fleet,
      BiConsumer<String, TestResult> results) {
    this.run = run;
    this.request = request;
    this.subjects = new TreeSet<>(subjects);
    this.soakSeconds = (int) soak.toSeconds();
    this.rules = rules;
    this.loans = loans;
    this.fleet = fleet;
    this.results = results;
  }

  /** Settles at once what needs no test: a port that is down, a node that cannot take part. */
  void begin() {
    for (String name : subjects) {
      NodeState node = fleet.find(name).orElseThrow();
      List<PortAt> chosen = PortSelection.subjects(node, request.devices());
      Optional<String> unfit = Eligibility.whyNot(node, ActionType.TEST_LINK);
      if (chosen.isEmpty()) {
        nodesWithoutPorts++;
        results.accept(
            name,
            TestResult.untested(
                TestKind.LINK,
                "",
                unfit.orElse(
                    request.devices().isEmpty()
                        ? "the node has no active port"
                        : "the node has no such port")));
      }
      for (PortAt port : chosen) {
        PortEvidence evidence = open(port, true);
        if (node.isUp() && port.port().state().equals("DOWN")) {
          evidence.pairings.add(
              new PairResult(
                  port,
                  TestResult.of(
                          TestKind.LINK, port.port().name(), TestVerdict.FAILED, "the port is DOWN")
                      .with(TestResult.OWN_FAULT, "yes")
                      .with(TestResult.PATH, TestResult.NO_PATH)));
        } else if (!port.port().isActive()) {
          evidence.givenUp =
              port.port().isUnread()
                  ? "its state cannot be read"
                  : "no subnet manager has configured the port";
        }
      }
      unfit.ifPresent(why -> refuse(name, why));
    }
    if (request.partner() != null) {
      Eligibility.whyNot(fleet.find(request.partner()).orElseThrow(), ActionType.TEST_LINK)
          .ifPresent(why -> refuse(requireNonNull(request.partner()), why));
    }
    concludeWhatIsClear();
  }

  private PortEvidence open(PortAt port, boolean subject) {
    return evidenceByPort.computeIfAbsent(
        port.key(),
        _ -> {
          var evidence = new PortEvidence(port, subject);
          byNode.computeIfAbsent(port.node(), _ -> new ArrayList<>()).add(evidence);
          return evidence;
        });
  }

  @Override
  public int total() {
    return nodesWithoutPorts
        + (int) evidenceByPort.values().stream().filter(evidence -> evidence.subject).count();
  }

  @Override
  public Map<TestOrder, Runnable> next(Set<String> alreadyEngaged) {
    var engaged = new HashSet<>(alreadyEngaged);
    var openOrders = new LinkedHashMap<TestOrder, Runnable>();
    var sound = new HashMap<String, List<PortAt>>();
    var matchmaker =
        new PartnerChooser(
            request,
            evidenceByPort,
            subjects,
            node -> sound.computeIfAbsent(node, this::soundPorts),
            this::lenders,
            engaged::contains);
    // A port that is given up may have been the last that held back the next round.
    for (List<PortEvidence> round = round();
        !round.isEmpty();
        round = round.stream().anyMatch(PortEvidence::wantsPairing) ? List.of() : round()) {
      for (PortEvidence evidence : round) {
        String node = evidence.at.node();
        if (engaged.contains(node)) {
          continue;
        }
        if (fleet.find(node).filter(NodeState::isUp).isEmpty()) {
          refuse(node, Eligibility.NOT_CONNECTED);
        } else {
          Optional<PortAt> partner = matchmaker.partnerFor(evidence);
          if (partner.isEmpty()) {
            evidence.givenUp = whyNoPartner();
          } else if (!engaged.contains(partner.get().node())) {
            engaged.addAll(List.of(node, partner.get().node()));
            TestOrder order = meet(evidence, partner.get());
            Runnable repay = borrow(order);
            openOrders.put(
                order,
                () -> {
                  repay.run();
                  take(evidence, partner.get(), order);
                });
          }
        }
      }
    }
    return openOrders;
  }

  /**
   * First pairings, then repeats, which by then have proven partners, and last the partners' own.
   */
  private List<PortEvidence> round() {
    for (PortEvidence evidence : evidenceByPort.values()) {
      evidence.disputed |=
          evidence.isToBlame(this::hasPassed)
              && evidence.bad().stream()
                  .anyMatch(pairing ->
                      requireNonNull(evidenceByPort.get(pairing.partner().key()))
                          .isToBlame(this::hasPassed));
    }
    List<PortEvidence> wanting =
        evidenceByPort.values().stream()
            .filter(evidence ->
                evidence.wantsPairing()
                    && (evidence.subject
                        || !evidence.bad().stream()
                            .allMatch(pairing ->
                                requireNonNull(evidenceByPort.get(pairing.partner().key()))
                                    .isToBlame(this::hasPassed))))
            .toList();
    ToIntFunction<PortEvidence> turn =
        evidence -> !evidence.subject ? 2 : evidence.pairings.isEmpty() ? 0 : 1;
    int first = wanting.stream().mapToInt(turn).min().orElse(0);
    return wanting.stream().filter(evidence -> turn.applyAsInt(evidence) == first).toList();
  }

  /** Returns what to do when the order is over. */
  private Runnable borrow(TestOrder order) {
    if (loans == null || subjects.containsAll(order.nodes())) {
      return () -> {};
    }
    Instant due = fleet.now().plus(BESIDE_SOAK).plusSeconds(soakSeconds);
    loans.charge(request.nodes(), Duration.between(fleet.now(), due));
    return () -> loans.charge(request.nodes(), Duration.between(due, fleet.now()));
  }

  private boolean mayBorrow() {
    return loans == null || loans.mayBorrow(request.nodes(), fleet.now());
  }

  private Stream<String> lenders() {
    if (!mayBorrow()
        || refusals.keySet().stream().filter(node -> !subjects.contains(node)).count()
            >= MAX_REFUSING_LENDERS) {
      return Stream.empty();
    }
    return fleet.all().stream()
        .filter(node -> !subjects.contains(node.name()) && fleet.canLend(node))
        .map(NodeState::name);
  }

  private List<PortAt> soundPorts(String name) {
    NodeState node = fleet.find(name).orElse(NodeState.unseen(name, fleet.now()));
    boolean simulated =
        fleet
            .find(subjects.iterator().next())
            .map(subject -> subject.agent().simulated())
            .orElse(false);
    return refusals.containsKey(name)
            || node.agent().simulated() != simulated
            || (node.testUse().reservation() != null
                && !node.testUse().reservation().run().equals(run))
        ? List.of()
        : PortSelection.partners(node);
  }

  private String whyNoPartner() {
    String partner = request.partner();
    if (partner != null) {
      return refusals.containsKey(partner)
          ? partner + ": " + refusals.get(partner)
          : partner + " has no sound port that is on the same fabric and as fast";
    }
    if (!mayBorrow()) {
      return "its tests have borrowed other nodes for "
          + Durations.format(PartnerBudget.A_DAY)
          + " today, which is the limit";
    }
    return "no healthy, idle partner is on the same fabric"
        + (soakSeconds > 0 ? ", and a soak must cross the cable" : "");
  }

  /** The partner waits, unless only the collector's own machine could reach it. */
  private TestOrder meet(PortEvidence evidence, PortAt partner) {
    PortAt own = evidence.at;
    boolean swap = TestOrder.isLoopback(fleet, partner.node());
    PortAt server = swap ? own : partner;
    PortAt client = swap ? partner : own;
    // A run that could not be set up may have stumbled over GPU memory.
    boolean gpuMemory =
        evidence.pairings.stream()
            .noneMatch(pairing -> pairing.result().verdict() == TestVerdict.UNKNOWN);
    Function<List<LinkEnd>, Action> order =
        ends -> new Action.TestLink(ends, rules.tcpPort(), soakSeconds, gpuMemory);
    Map<String, Action> orders =
        own.node().equals(partner.node())
            ? Map.of(
                own.node(),
                order.apply(List.of(server.serving(), client.calling(server, "127.0.0.1"))))
            : Map.of(
                server.node(),
                order.apply(List.of(server.serving())),
                client.node(),
                order.apply(
                    List.of(client.calling(server, fleet.address(server.node()).orElseThrow()))));
    open(partner, false);
    return new TestOrder(
        own.key() + " with " + partner.key(),
        orders,
        BESIDE_SOAK.plusSeconds(soakSeconds),
        fleet.now());
  }

  private void take(PortEvidence evidence, PortAt partner, TestOrder order) {
    List<String> refusing = order.refusing();
    if (!refusing.isEmpty()) {
      refusing.forEach(node -> refuse(node, order.answerOf(node).reason()));
      return;
    }
    evidence.attempts++;
    List<TestResult> ownEnds = endsOf(evidence.at, order);
    TestResult otherEnd = endsOf(partner, order).getLast();
    evidence.pairings.add(
        PairResult.judge(evidence.at, ownEnds.getFirst(), partner, otherEnd, rules));
    PairResult seenByPartner =
        PairResult.judge(partner, otherEnd, evidence.at, ownEnds.getFirst(), rules);
    // Keeping up with a slower port proves nothing.
    if (!partner.key().equals(evidence.at.key())
        && (partner.rate() <= evidence.at.rate()
            || seenByPartner.result().verdict() != TestVerdict.PASSED)) {
      open(partner, false).pairings.add(seenByPartner);
    }
    concludeWhatIsClear();
  }

  private static List<TestResult> endsOf(PortAt port, TestOrder order) {
    ActionResult answer = order.answerOf(port.node());
    List<TestResult> ends =
        answer.tests().stream()
            .filter(end -> end.is(TestKind.LINK) && end.device().equals(port.port().name()))
            .toList();
    return ends.isEmpty()
        ? List.of(
            TestResult.of(TestKind.LINK, port.port().name(), TestVerdict.UNKNOWN, answer.reason()))
        : ends;
  }

  private void refuse(String node, String why) {
    refusals.put(node, why);
    byNode.getOrDefault(node, List.of()).forEach(evidence -> evidence.givenUp = why);
  }

  private boolean hasPassed(PortAt port) {
    PortEvidence evidence = evidenceByPort.get(port.key());
    return evidence != null && evidence.pass().isPresent();
  }

  /**
   * A port that has passed may yet show a fault of its own as someone's partner; that is told too.
   */
  private void concludeWhatIsClear() {
    for (PortEvidence evidence : evidenceByPort.values()) {
      if (evidence.ownFault().isPresent() || evidence.pass().isPresent()) {
        conclude(evidence);
      }
    }
  }

  private void conclude(PortEvidence evidence) {
    if (evidence.concluded && (evidence.failed || evidence.ownFault().isEmpty())) {
      return;
    }
    TestResult result = evidence.conclusion(this::hasPassed);
    evidence.concluded = true;
    evidence.failed = result.verdict() == TestVerdict.FAILED;
    if (evidence.subject || evidence.failed || result.verdict() == TestVerdict.PASSED) {
      results.accept(evidence.at.node(), result);
    }
  }

  @Override
  public boolean needs(String node) {
    return byNode.getOrDefault(node, List.of()).stream()
        .anyMatch(evidence -> evidence.subject && evidence.wantsPairing());
  }

  @Override
  public void finish(String why) {
    for (PortEvidence evidence : evidenceByPort.values()) {
      evidence.givenUp = requireNonNullElse(evidence.givenUp, why);
      conclude(evidence);
    }
  }
}
