package io.rackmedic.core.profile;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The profile that some nodes would write of themselves. It holds only what all of them agree on.
 *
 * @param values by key, in the order of the file
 * @param gaps why a key has no value
 */
public record LearnedProfile(Map<String, String> values, Map<String, String> gaps) {
  /** Those that jobs miss and that no check asks for unless the node has had them. */
  private static final List<String> OPTIONAL_MODULES =
      List.of("gdrdrv", "ib_ipoib", "nvidia_fs", "nvidia_peermem", "rdma_cm", "rdma_ucm");

  /** A key on which a profile and the nodes differ. Null is a value that one of them lacks. */
  public record Drift(String key, @Nullable String was, String now) {}

  public static LearnedProfile from(List<NodeFacts> nodes) {
    var learned = new LearnedProfile(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (ProfileKey key : ProfileKey.values()) {
      learned.learn(key.key(), nodes, key::observe, written -> key.rule(written, null));
    }
    for (String module : OPTIONAL_MODULES) {
      Function<NodeFacts, Optional<String>> loaded =
          node ->
              Optional.ofNullable(node.modules())
                  .filter(all -> all.contains(module))
                  .map(_ -> ProfileRules.LOADED);
      if (nodes.stream().anyMatch(node -> loaded.apply(node).isPresent())) {
        learned.learn(
            ProfileRules.MODULES + module, nodes, loaded, _ -> ProfileRules.module(module));
      }
    }
    for (String section : List.of(Traits.PROGRAMS, Traits.PYTHON, Traits.PROBES)) {
      nodes.stream()
          .flatMap(node -> node.traits().entrySet().stream())
          .filter(trait -> trait.getKey().startsWith(section) && !trait.getValue().isEmpty())
          .map(Map.Entry::getKey)
          .distinct()
          .sorted()
          .forEach(key ->
              learned.learn(
                  key,
                  nodes,
                  node ->
                      Optional.ofNullable(node.traits().get(key))
                          .flatMap(value ->
                              section.equals(Traits.PROBES)
                                  ? Optional.of(Constraint.answerOf(value))
                                  : Versions.leading(value)),
                  written ->
                      ProfileRules.named(section, key.substring(section.length()), written)));
    }
    return learned;
  }

  private void learn(
      String key,
      List<NodeFacts> nodes,
      Function<NodeFacts, Optional<String>> observe,
      Function<String, ProfileRule> read) {
    List<Optional<String>> found = nodes.stream().map(observe).toList();
    if (found.stream().distinct().count() > 1) {
      gaps.put(
          key,
          "the nodes differ: "
              + Texts.tally(found.stream().map(value -> value.orElse("not found"))));
    } else if (found.getFirst().isEmpty()) {
      gaps.put(key, "not found, or it differs between the devices");
    } else {
      try {
        String value = found.getFirst().orElseThrow();
        var _ = read.apply(value);
        values.put(key, value);
      } catch (BadInputException e) {
        gaps.put(key, "a profile cannot hold it: " + e.getMessage());
      }
    }
  }

  /**
   * A line with a sign, as a person may have edited it, has drifted only if it is no longer met.
   */
  public List<Drift> driftFrom(Profile earlier, List<NodeFacts> nodes) {
    var drift = new ArrayList<Drift>();
    var added = new LinkedHashMap<>(values);
    for (ProfileRule rule : earlier.rules()) {
      List<Requirement> lines = nodes.stream().map(rule::evaluate).toList();
      String key = lines.getFirst().key();
      String was = lines.getFirst().needed();
      String now = added.remove(key);
      boolean met = lines.stream().allMatch(line -> line.status() == Requirement.Status.MET);
      boolean grown =
          now != null
              && Stream.of(ProfileKey.GPU_COUNT, ProfileKey.ACTIVE_PORTS, ProfileKey.CPUS)
                  .anyMatch(count -> count.key().equals(key))
              && was.matches("\\d+")
              && !was.equals(now);
      if (!met || grown) {
        drift.add(
            new Drift(
                key,
                was,
                now != null
                    ? now
                    : lines.size() == 1
                        ? lines.getFirst().found()
                        : Texts.tally(lines.stream().map(Requirement::found))));
      }
    }
    // Written as "false", it asks for nothing, and so is never among the needs.
    added.remove(ProfileKey.GPU_NVLINK.key(), "false");
    added.forEach((key, now) -> drift.add(new Drift(key, null, now)));
    return drift;
  }

  /**
   * Every value is quoted, so that 12.10 stays what it is and a node's text stays text. A key with
   * no value is a comment, for a person to fill in.
   */
  public String yaml() {
    var sections = new LinkedHashMap<String, StringBuilder>();
    Stream.concat(Stream.of(ProfileKey.values()).map(ProfileKey::key), values.keySet().stream())
        .distinct()
        .forEach(key -> {
          String name = key.substring(key.indexOf('.') + 1);
          String value = values.get(key);
          sections
              .computeIfAbsent(
                  key.substring(0, key.indexOf('.')),
                  section -> new StringBuilder(heading(section)))
              .append(
                  key.startsWith(ProfileRules.MODULES)
                      ? "  - " + name
                      : value == null
                          ? "  # " + name + ":"
                          : "  " + name + ": " + Json.write(Texts.printable(value)))
              .append('\n');
        });
    return String.join("", sections.values());
  }

  private String heading(String section) {
    boolean hasValues = values.keySet().stream().anyMatch(key -> key.startsWith(section + "."));
    return (hasValues ? "" : "# ") + section + ":\n";
  }
}
