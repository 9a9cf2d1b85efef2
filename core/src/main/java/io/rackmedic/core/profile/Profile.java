package io.rackmedic.core.profile;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A list of needs, each a function from a node's facts to what was found. */
public record Profile(List<Function<NodeFacts, Requirement>> needs) {
  public List<Requirement> holdAgainst(NodeFacts node) {
    return needs.stream().map(need -> need.apply(node)).toList();
  }

  public static Function<NodeFacts, Requirement> gpuCount(Wanted<Long> count) {
    return node ->
        node.gpus() == null
            ? Requirement.unknown("gpu.count", count.written())
            : Requirement.of(
                "gpu.count",
                count.written(),
                Integer.toString(node.gpus().size()),
                count.test().test((long) node.gpus().size()));
  }

  /** Every GPU must meet it. One that does not decides, whatever is unknown of the others. */
  public static <T> Function<NodeFacts, Requirement> eachGpu(
      String key,
      Wanted<T> wanted,
      BiFunction<NodeFacts, Gpu, Optional<T>> value,
      Function<T, String> shown) {
    return node -> {
      if (node.gpus() == null) {
        return Requirement.unknown(key, wanted.written());
      }
      List<T> known = node.gpus().stream().flatMap(gpu -> value.apply(node, gpu).stream()).toList();
      boolean met = !node.gpus().isEmpty() && known.stream().allMatch(wanted.test());
      return met && known.size() < node.gpus().size()
          ? Requirement.unknown(key, wanted.written())
          : Requirement.of(
              key,
              wanted.written(),
              known.isEmpty() ? "no GPU" : Texts.tally(known.stream().map(shown)),
              met);
    };
  }

  /** The version of the first of these components that the node has. */
  public static Function<NodeFacts, Requirement> gpuSoftware(
      String key, Wanted<String> version, String... components) {
    return node ->
        Stream.of(components)
            .flatMap(component -> Optional.ofNullable(node.versions().get(component)).stream())
            .findFirst()
            .map(found -> Requirement.of(key, version.written(), found, version.test().test(found)))
            .orElseGet(() ->
                node.gpus() != null
                        && node.gpus().stream()
                            .noneMatch(
                                gpu -> gpu.vendor().equals("nvidia") || components.length > 1)
                    ? Requirement.of(key, version.written(), "no such GPU", false)
                    : Requirement.unknown(key, version.written()));
  }

  public static Function<NodeFacts, Requirement> activePorts(Wanted<Long> count) {
    return node -> {
      List<Port> ports = node.ports();
      long active = ports == null ? 0 : ports.stream().filter(Port::isActive).count();
      boolean unread =
          ports == null || (!count.test().test(active) && ports.stream().anyMatch(Port::isUnread));
      return unread
          ? Requirement.unknown("rdma.activePorts", count.written())
          : Requirement.of(
              "rdma.activePorts",
              count.written(),
              Long.toString(active),
              count.test().test(active));
    };
  }

  /**
   * The rate of the active ports.
   *
   * @param count if given, that many at the rate will do, beside any slower ones for storage
   */
  public static Function<NodeFacts, Requirement> portRate(
      Wanted<Double> rate, @Nullable Wanted<Long> count) {
    return node -> {
      List<Port> ports = node.ports();
      if (ports == null) {
        return Requirement.unknown("rdma.rate", rate.written());
      }
      List<BigDecimal> rates =
          ports.stream().flatMap(port -> Optional.ofNullable(port.rateGbps()).stream()).toList();
      long fast = rates.stream().filter(found -> rate.test().test(found.doubleValue())).count();
      boolean unread =
          ports.stream()
              .anyMatch(port -> port.isUnread() || (port.isActive() && port.rateGbps() == null));
      boolean enough = count != null && fast > 0 && count.test().test(fast);
      if (unread && !enough && (count != null || fast == rates.size())) {
        return Requirement.unknown("rdma.rate", rate.written());
      }
      return Requirement.of(
          "rdma.rate",
          rate.written(),
          rates.isEmpty()
              ? "no active port"
              : Texts.tally(rates.stream().map(found -> found + " Gb/s")),
          enough || (fast > 0 && fast == rates.size()));
    };
  }

  public static Function<NodeFacts, Requirement> module(String written) {
    String name = written.strip().replace('-', '_');
    if (!name.matches("\\w{1,56}")) {
      throw new BadInputException("'" + written + "' is not the name of a module.");
    }
    return node ->
        node.modules() == null
            ? Requirement.unknown("modules." + name, "loaded")
            : Requirement.of(
                "modules." + name,
                "loaded",
                node.modules().contains(name) ? "loaded" : "not loaded",
                node.modules().contains(name));
  }
}
