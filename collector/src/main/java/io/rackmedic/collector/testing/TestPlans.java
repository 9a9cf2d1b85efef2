package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRequest.Kind;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the plans of one run, and refuses a request that makes no sense.
 *
 * @param loans null if an operator has asked, so that it may borrow what it needs
 */
record TestPlans(String run, Nodes fleet, TestRules rules, @Nullable PartnerBudget loans) {
  TestPlan of(TestRequest request, Set<String> nodes, BiConsumer<String, TestResult> results) {
    List<Kind> also = requireNonNullElse(request.also(), List.of());
    if (also.isEmpty()) {
      return single(request, nodes, results);
    }
    if (request.kind() != Kind.GPU
        || also.size() > 2
        || !Set.of(Kind.COPIES, Kind.BURN).containsAll(also)) {
      throw new BadInputException("Only a GPU test can be followed by others: copies and burn.");
    }
    List<TestRequest> tests =
        Stream.concat(
                Stream.of(request),
                also.stream()
                    .map(kind -> TestRequest.of(kind, request.nodes()).lasting(request.duration())))
            .toList();
    // A mistake in a later one is told before anything runs.
    tests.forEach(test -> single(test, nodes, results));
    return new SequencePlan(this, tests, nodes, results);
  }

  TestPlan single(TestRequest request, Set<String> nodes, BiConsumer<String, TestResult> results) {
    return switch (request.kind()) {
      case GPU ->
          new NodePlan(
              nodes,
              TestKind.GPU,
              new Action.TestGpus(
                  request.devices(),
                  requireNonNullElse(request.level(), GpuLevel.QUICK),
                  requireNonNullElse(request.memoryShare(), Action.TestGpus.DEFAULT_SHARE)),
              fleet,
              results);
      case BURN ->
          new NodePlan(
              nodes,
              TestKind.BURN,
              new Action.TestBurn(
                  request.devices(),
                  (request.duration() == null
                          ? Action.TestBurn.USUAL
                          : Durations.parse(request.duration()))
                      .toSeconds()),
              fleet,
              results);
      case COPIES -> new NodePlan(nodes, TestKind.COPIES, new Action.TestCopies(), fleet, results);
      case PROBE ->
          new NodePlan(
              nodes,
              TestKind.PROBE,
              new Action.RunProbe(requireNonNullElse(request.probe(), "")),
              fleet,
              results);
      case NCCL ->
          new NcclPlan(
              new NcclOrders(run, fleet, rules.tcpPort()),
              new NcclStandard(fleet, profileIn(request)),
              nodes,
              results);
      case LINK, FABRIC -> links(request, nodes, results);
      case ACCEPTANCE -> throw new IllegalArgumentException("an acceptance is no single test");
    };
  }

  static Profile profileIn(TestRequest request) {
    return request.profile() == null
        ? Profile.EMPTY
        : ProfileFile.parse("the profile", request.profile());
  }

  private TestPlan links(
      TestRequest request, Set<String> nodes, BiConsumer<String, TestResult> results) {
    Duration soak = request.soak() == null ? Duration.ZERO : Durations.parse(request.soak());
    if (request.soak() != null
        && (soak.toSeconds() < 1 || soak.compareTo(Action.TestLink.MAX_SOAK) > 0)) {
      throw new BadInputException(
          "A soak lasts from 1s to " + Durations.format(Action.TestLink.MAX_SOAK) + ".");
    }
    if (request.partner() != null && nodes.contains(request.partner())) {
      throw new BadInputException(
          "Leave out the partner to test a node's ports against each other.");
    }
    for (String device : request.devices()) {
      if (nodes.stream()
          .allMatch(node ->
              PortSelection.subjects(fleet.find(node).orElseThrow(), List.of(device)).isEmpty())) {
        throw new BadInputException(
            "There is no port '"
                + Texts.clip(device, 100)
                + "' on "
                + Texts.clip(Hostlist.compress(nodes), 100)
                + ". See 'rackmedic status --output json'.");
      }
    }
    var plan = new LinkPlan(run, request, nodes, soak, rules, loans, fleet, results);
    plan.begin();
    return plan;
  }
}
