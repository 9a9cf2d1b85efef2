package io.rackmedic.collector.run;

import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the conditions by which a rule in the settings picks its nodes. */
final class NodeSelectors {
  private NodeSelectors() {}

  static Set<String> nodes(Map<String, Value> rule) {
    return condition(rule, "nodes", Value::nodes, Set.of());
  }

  static Map<String, String> labels(Map<String, Value> rule) {
    return condition(rule, "labels", NodeSelectors::labelsIn, Map.of());
  }

  static Map<String, String> labelsIn(Value value) {
    return value.mapping().entrySet().stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, label -> label.getValue().text()));
  }

  /** One that is there and empty would match everything, which is seldom what was meant. */
  static <T> T condition(Map<String, Value> rule, String key, Function<Value, T> parser, T none) {
    Value value = rule.get(key);
    T parsed = value == null ? none : parser.apply(value);
    if (value != null && parsed.equals(none)) {
      throw value.mistake("it is empty. Leave it out to match everything.");
    }
    return parsed;
  }

  /** A misspelt label would match no node, and leave them all open to repairs. */
  static void requireKnownLabels(Value rules, Site site) {
    List<String> known =
        site.labellings().stream()
            .flatMap(labelling -> pairs(labelling.labels()))
            .distinct()
            .sorted()
            .toList();
    for (Value written : rules.list()) {
      pairs(labels(written.mapping()))
          .filter(label -> !known.contains(label))
          .findFirst()
          .ifPresent(label -> {
            throw written
                .required("labels")
                .mistake(
                    "no node has the label '"
                        + label
                        + "'. "
                        + (known.isEmpty()
                            ? "Set it under 'labels'."
                            : Spelling.hint(label, known)));
          });
    }
  }

  private static Stream<String> pairs(Map<String, String> labels) {
    return labels.entrySet().stream().map(label -> label.getKey() + ": " + label.getValue());
  }
}
