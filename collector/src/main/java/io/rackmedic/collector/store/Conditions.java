package io.rackmedic.collector.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A WHERE clause and its parameters. A condition with no value is left out. */
final class Conditions {
  private final List<String> clauses = new ArrayList<>();
  private final List<Object> parameters = new ArrayList<>();

  /** The condition has one parameter, and must hold for one of the values. */
  void anyOf(String condition, Collection<?> values) {
    add("(" + String.join(" OR ", Collections.nCopies(values.size(), condition)) + ")", values);
  }

  void among(String column, Collection<?> values) {
    add(
        column + " IN (" + String.join(", ", Collections.nCopies(values.size(), "?")) + ")",
        values);
  }

  private void add(String clause, Collection<?> values) {
    if (!values.isEmpty()) {
      clauses.add(clause);
      parameters.addAll(values);
    }
  }

  String text() {
    return String.join(" AND ", clauses);
  }

  Stream<Object> parameters() {
    return parameters.stream();
  }
}
