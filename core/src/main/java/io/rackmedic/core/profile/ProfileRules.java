package io.rackmedic.core.profile;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways in which a line of a profile is held against a node. */
public final class ProfileRules {
  static final String MODULES = "modules.";
  static final String LOADED = "loaded";
  public static final Pattern NAME = Pattern.compile("\\w[\\w.+-]{0,99}");

  private ProfileRules() {}

  static ProfileRule gpuCount(Constraint<Long> count) {
    String key = ProfileKey.GPU_COUNT.key();
    return node ->
        node.gpus() == null
            ? Requirement.unknown(key, count.written())
            : Requirement.of(
                key,
                count.written(),
                Integer.toString(node.gpus().size()),
                count.test().test((long) node.gpus().size()));
  }

  /** Every GPU must meet it. One that does not decides, whatever is unknown of the others. */
  static <T> ProfileRule eachGpu(
      String key,
      Constraint<T> wanted,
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
  static ProfileRule gpuSoftware(String key, Constraint<String> version, String... components) {
    return node ->
        Stream.of(components)
            .flatMap(component -> Optional.ofNullable(node.versions().get(component)).stream())
            .findFirst()
            .map(found -> Requirement.of(key, version.written(), found, version.test().test(found)))
            .orElseGet(() ->
                node.gpus() != null
                        && node.gpus().stream()
                            .noneMatch(gpu -> gpu.isNvidia() || components.length > 1)
                    ? Requirement.of(key, version.written(), "no such GPU", false)
                    : Requirement.unknown(key, version.written()));
  }

  static ProfileRule activePorts(Constraint<Long> count) {
    String key = ProfileKey.ACTIVE_PORTS.key();
    return node -> {
      List<Port> ports = node.ports();
      long active = node.activePorts().size();
      boolean unread =
          ports == null || (!count.test().test(active) && ports.stream().anyMatch(Port::isUnread));
      return unread
          ? Requirement.unknown(key, count.written())
          : Requirement.of(key, count.written(), Long.toString(active), count.test().test(active));
    };
  }

  /**
   * The rate of the active ports.
   *
   * @param count if given, that many at the rate will do, beside any slower ones for storage
   */
  static ProfileRule portRate(Constraint<Double> rate, @Nullable Constraint<Long> count) {
    String key = ProfileKey.PORT_RATE.key();
    return node -> {
      List<Port> ports = node.ports();
      if (ports == null) {
        return Requirement.unknown(key, rate.written());
      }
      List<BigDecimal> rates =
          ports.stream().flatMap(port -> Optional.ofNullable(port.rateGbps()).stream()).toList();
      long fast = rates.stream().filter(found -> rate.test().test(found.doubleValue())).count();
      boolean unread =
          ports.stream()
              .anyMatch(port -> port.isUnread() || (port.isActive() && port.rateGbps() == null));
      boolean enough = count != null && fast > 0 && count.test().test(fast);
      if (unread && !enough && (count != null || fast == rates.size())) {
        return Requirement.unknown(key, rate.written());
      }
      return Requirement.of(
          key,
          rate.written(),
          rates.isEmpty()
              ? "no active port"
              : Texts.tally(rates.stream().map(found -> found + " Gb/s")),
          enough || (fast > 0 && fast == rates.size()));
    };
  }

  /** Every rail must meet it. One that does not decides, whatever is unknown of the others. */
  static <T> ProfileRule eachRail(
      String key,
      Constraint<T> wanted,
      Function<Rail, @Nullable T> value,
      Function<T, String> shown) {
    return node -> {
      List<Port> ports = node.ports();
      if (ports != null && ports.stream().noneMatch(port -> port.isActive() || port.isUnread())) {
        return Requirement.of(key, wanted.written(), "no active port", false);
      }
      var known = new ArrayList<T>();
      var lacking = new ArrayList<String>();
      for (Port port : node.activePorts()) {
        T found = port.rail() == null ? null : value.apply(port.rail());
        if (found != null) {
          known.add(found);
          if (!wanted.test().test(found)) {
            lacking.add(port.name());
          }
        }
      }
      if (lacking.isEmpty() && (known.isEmpty() || known.size() < node.rails().size())) {
        return Requirement.unknown(key, wanted.written());
      }
      boolean onlySome = !lacking.isEmpty() && lacking.size() < known.size();
      return Requirement.of(
          key,
          wanted.written(),
          Texts.tally(known.stream().map(shown))
              + (onlySome ? "; not met by " + String.join(", ", lacking) : ""),
          lacking.isEmpty());
    };
  }

  public static ProfileRule module(String written) {
    String name = written.strip().replace('-', '_');
    if (!name.matches("\\w{1,56}")) {
      throw new BadInputException("'" + written + "' is not the name of a module.");
    }
    return node ->
        node.modules() == null
            ? Requirement.unknown(MODULES + name, LOADED)
            : Requirement.of(
                MODULES + name,
                LOADED,
                node.modules().contains(name) ? LOADED : "not loaded",
                node.modules().contains(name));
  }

  /** Spare ports' adapters are nobody's concern. */
  static ProfileRule adapterFirmware(Constraint<String> version) {
    String key = ProfileKey.ADAPTER_FIRMWARE.key();
    return node -> {
      List<String> known =
          node.activePorts().stream()
              .flatMap(port -> Optional.ofNullable(port.firmware()).stream())
              .toList();
      boolean met = !node.activePorts().isEmpty() && known.stream().allMatch(version.test());
      List<Port> ports = node.ports();
      return ports == null
              || (node.activePorts().isEmpty() && ports.stream().anyMatch(Port::isUnread))
              || (met && known.size() < node.activePorts().size())
          ? Requirement.unknown(key, version.written())
          : Requirement.of(
              key,
              version.written(),
              known.isEmpty() ? "no active port" : Texts.tally(known.stream()),
              met);
    };
  }

  /** A line under {@code programs}, {@code python} or {@code probes}. */
  public static ProfileRule named(String section, String name, String written) {
    if (!NAME.matcher(name).matches()) {
      throw new BadInputException(
          "'" + name + "' is not a name. Use letters, digits, '.', '_', '+' and '-'.");
    }
    String key = section + (section.equals(Traits.PYTHON) ? Traits.packageName(name) : name);
    boolean probe = section.equals(Traits.PROBES);
    Constraint<String> wanted = probe ? Constraint.answer(written) : Constraint.installed(written);
    return node -> {
      String found = node.traits().get(key);
      if (found == null) {
        return new Requirement(
            key,
            wanted.written(),
            probe ? "no probe has reported it" : "not looked for yet",
            Requirement.Status.UNKNOWN);
      }
      return !probe && found.equals("installed") && wanted.written().matches(".*\\d.*")
          ? new Requirement(
              key, wanted.written(), "it prints no version", Requirement.Status.UNKNOWN)
          : trait(key, wanted).evaluate(node);
    };
  }

  static ProfileRule trait(String key, Constraint<String> wanted) {
    return text(key, wanted, node -> node.traits().get(key));
  }

  /** A value that is null could not be read, and one that is empty is not there. */
  static ProfileRule text(
      String key, Constraint<String> wanted, Function<NodeFacts, @Nullable String> value) {
    return node -> {
      String found = value.apply(node);
      return found == null
          ? Requirement.unknown(key, wanted.written())
          : Requirement.of(
              key,
              wanted.written(),
              found.isEmpty() ? "none" : found,
              !found.isEmpty() && wanted.test().test(found));
    };
  }

  static ProfileRule number(String key, Constraint<Long> wanted, Function<Long, String> shown) {
    return node ->
        wholeNumber(node.traits().getOrDefault(key, ""))
            .map(found ->
                Requirement.of(
                    key, wanted.written(), shown.apply(found), wanted.test().test(found)))
            .orElseGet(() -> Requirement.unknown(key, wanted.written()));
  }

  static Optional<Long> wholeNumber(String text) {
    return text.matches("\\d{1,18}") ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }
}
