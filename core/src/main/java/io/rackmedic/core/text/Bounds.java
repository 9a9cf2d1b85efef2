package io.rackmedic.core.text;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keeps what a node says small, for the constructors of the records that carry it. */
public final class Bounds {
  /** For names, versions and identifiers. */
  public static final int NAME = 128;

  private Bounds() {}

  public static String name(String text) {
    return Texts.clip(text, NAME);
  }

  public static @Nullable String optionalName(@Nullable String text) {
    return text == null ? null : name(text);
  }

  public static <T> List<T> first(List<T> items, int most) {
    return items.size() <= most ? items : List.copyOf(items.subList(0, most));
  }

  public static List<String> texts(List<String> texts, int most, int longest) {
    return first(texts, most).stream().map(text -> Texts.clip(text, longest)).toList();
  }

  /** The first in their own order. */
  public static Set<String> names(Set<String> names, int most) {
    return Collections.unmodifiableSet(
        new TreeSet<>(names.stream().map(Bounds::name).sorted().limit(most).toList()));
  }

  /** Those with the first keys. */
  public static <V> Map<String, V> byName(Map<String, V> entries, int most) {
    return entries(entries, most, NAME, value -> value);
  }

  public static Map<String, String> texts(Map<String, String> entries, int most, int longest) {
    return entries(entries, most, longest, text -> Texts.clip(text, longest));
  }

  /** The same map if it is small enough, since a fleet has many. */
  private static <V> Map<String, V> entries(
      Map<String, V> entries, int most, int longestKey, UnaryOperator<V> shorten) {
    if (entries.size() <= most
        && entries.entrySet().stream()
            .allMatch(entry ->
                entry.getKey().length() <= longestKey
                    && shorten.apply(entry.getValue()).equals(entry.getValue()))) {
      return entries;
    }
    var kept = new TreeMap<String, V>();
    entries.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .limit(most)
        .forEach(entry ->
            kept.put(Texts.clip(entry.getKey(), longestKey), shorten.apply(entry.getValue())));
    return Collections.unmodifiableMap(kept);
  }
}
