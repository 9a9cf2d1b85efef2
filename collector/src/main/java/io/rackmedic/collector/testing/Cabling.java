package io.rackmedic.collector.testing;

import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds where cables end against a plan, or else against the cables of each node's fellows.
 *
 * @param ends by node and port, as far as they are known
 */
record Cabling(Map<String, Map<String, End>> ends, List<TestRequest.PlannedCable> plan) {
  private static final int LEAST_FELLOWS = 2;
  private static final double CLEAR_MAJORITY = 0.75;

  /**
   * A switch's port. Many switches have the same name from the factory, so the GUID tells them
   * apart.
   */
  record End(String guid, String name, int port) {
    static Optional<End> in(TestResult link) {
      Map<String, String> facts = link.facts();
      String port = facts.getOrDefault(TestResult.SWITCH_PORT, "");
      return Optional.ofNullable(facts.get(TestResult.SWITCH_GUID))
          .filter(_ -> port.matches("\\d{1,3}"))
          .map(guid ->
              new End(
                  plain(guid), facts.getOrDefault(TestResult.SWITCH, ""), Integer.parseInt(port)));
    }

    private static String plain(String guid) {
      return guid.toLowerCase(Locale.ROOT).replace(":", "").replaceFirst("^(0x)?0*", "");
    }

    /** A managed switch calls itself as in {@code MF0;leaf07:MQM9700/U1}. */
    boolean isOn(String planned) {
      return name.equalsIgnoreCase(planned)
          || hostOf(name.replaceFirst("^MF\\d+;([^:]+):.*", "$1")).equalsIgnoreCase(hostOf(planned))
          || guid.equals(plain(planned));
    }

    private static String hostOf(String name) {
      return name.replaceFirst("^([A-Za-z][\\w-]*)\\.[A-Za-z][\\w.-]*$", "$1");
    }

    String title() {
      return (name + " (0x" + guid + ")").strip();
    }
  }

  List<TestResult> judge(String node, List<String> ports) {
    Map<String, End> own = ends.getOrDefault(node, Map.of());
    List<TestRequest.PlannedCable> planned =
        plan.stream().filter(cable -> cable.node().equals(node)).toList();
    if (!planned.isEmpty()) {
      Stream<TestResult> unplanned =
          own.keySet().stream()
              .filter(port -> planned.stream().map(Cabling::portOf).noneMatch(port::equals))
              .sorted()
              .map(port ->
                  TestResult.leftOut(TestKind.CABLING, port, "the plan does not have this port"));
      return Stream.concat(planned.stream().map(cable -> againstPlan(cable, own, ports)), unplanned)
          .toList();
    }
    if (!plan.isEmpty()) {
      return List.of(TestResult.untested(TestKind.CABLING, "", "the plan does not have this node"));
    }
    if (own.isEmpty()) {
      return List.of(
          TestResult.leftOut(
              TestKind.CABLING,
              "",
              "no switch said who it is. That takes InfiniBand, and smpquery on the node"));
    }
    List<Map<String, End>> fellows = fellowsOf(node, own);
    if (fellows.size() < LEAST_FELLOWS) {
      return List.of(
          TestResult.leftOut(
              TestKind.CABLING, "", "it takes a plan, or two other nodes on the same switches"));
    }
    return new TreeMap<>(own)
        .entrySet().stream()
            .map(port -> againstFellows(port.getKey(), port.getValue(), fellows))
            .toList();
  }

  private static String portOf(TestRequest.PlannedCable cable) {
    return cable.port().contains("/") ? cable.port() : cable.port() + "/1";
  }

  private TestResult againstPlan(
      TestRequest.PlannedCable cable, Map<String, End> own, List<String> ports) {
    String port = portOf(cable);
    End end = own.get(port);
    if (end == null) {
      return TestResult.untested(
          TestKind.CABLING,
          port,
          ports.contains(port)
              ? "its switch did not say who it is. That takes an active InfiniBand port, and"
                  + " smpquery on the node"
              : "the plan has this port, and the node does not");
    }
    if (ends.values().stream()
        .flatMap(node -> node.values().stream())
        .noneMatch(seen -> seen.isOn(cable.switchName()))) {
      return result(
          port,
          end,
          TestVerdict.DOUBTFUL,
          ", and the plan says "
              + cable.switchName()
              + ". No port has seen a switch of that name, so check the plan too");
    }
    boolean right =
        end.isOn(cable.switchName())
            && (cable.switchPort() == null || cable.switchPort() == end.port());
    return right
        ? result(port, end, TestVerdict.PASSED, ", as planned")
        : result(
            port,
            end,
            TestVerdict.FAILED,
            ", and the plan says "
                + (cable.switchPort() == null ? "" : "port " + cable.switchPort() + " of ")
                + cable.switchName());
  }

  /** The nodes that are on the switches of most of this node's ports. */
  private List<Map<String, End>> fellowsOf(String node, Map<String, End> own) {
    return ends.entrySet().stream()
        .filter(other -> !other.getKey().equals(node))
        .map(Map.Entry::getValue)
        .filter(other -> {
          Set<String> switches = other.values().stream().map(End::guid).collect(Collectors.toSet());
          return 2 * own.values().stream().filter(end -> switches.contains(end.guid())).count()
              > own.size();
        })
        .toList();
  }

  /** What the others have is only likely to be right, so nothing fails by it. */
  private static TestResult againstFellows(String port, End end, List<Map<String, End>> fellows) {
    List<End> theirs =
        fellows.stream().flatMap(fellow -> Stream.ofNullable(fellow.get(port))).toList();
    long alike = theirs.stream().filter(other -> other.guid().equals(end.guid())).count();
    for (End other : theirs) {
      long agree = theirs.stream().filter(each -> each.guid().equals(other.guid())).count();
      if (!other.guid().equals(end.guid())
          && agree >= LEAST_FELLOWS
          && (double) agree >= CLEAR_MAJORITY * theirs.size()) {
        return result(
            port,
            end,
            TestVerdict.DOUBTFUL,
            ", and %d of %d fellow nodes have this port on %s"
                .formatted(agree, theirs.size(), other.title()));
      }
    }
    return alike == 0
        ? TestResult.leftOut(
            TestKind.CABLING, port, "its fellow nodes do not agree on a switch for this port")
        : result(
            port,
            end,
            TestVerdict.PASSED,
            ", like %d of %d fellow nodes".formatted(alike, theirs.size()));
  }

  private static TestResult result(String port, End end, TestVerdict verdict, String comparison) {
    return TestResult.of(
        TestKind.CABLING,
        port,
        verdict,
        "it is on port " + end.port() + " of " + end.title() + comparison);
  }
}
