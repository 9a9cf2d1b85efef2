package io.rackmedic.runtime.settings;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.io.StringReader;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A piece of YAML that knows where it was written, so that every complaint can name the file, the
 * line and the key. Scalars stay as they were typed: {@code 12.10} is never a number.
 */
public final class Value {
  private final String origin;
  private final boolean inFile;
  private final String key;
  private final Node node;

  private Value(String origin, boolean inFile, String key, Node node) {
    this.origin = origin;
    this.inFile = inFile;
    this.key = key;
    this.node = node;
  }

  /** A whole document. One with nothing in it is an empty mapping. */
  public static Value ofDocument(String file, String yaml) {
    // Fences come along when YAML is copied from a ticket or a page of docs.
    return new Value(file, true, "", compose(file, yaml.replaceAll("(?m)^```\\w*[ \\t]*$", "")));
  }

  /** A whole document in JSON, which must not be empty. */
  public static Value ofJson(String file, String json) {
    return new Value(file, true, "", JsonNodes.parse(file, json));
  }

  /** What a flag or a variable holds. It is read as YAML only if a list or mapping is asked for. */
  public static Value ofText(String origin, String text) {
    return new Value(origin, false, "", scalar(Tag.STR, text));
  }

  private static Node scalar(Tag tag, String text) {
    return new ScalarNode(tag, text, null, null, ScalarStyle.PLAIN);
  }

  private static Node compose(String origin, String yaml) {
    try {
      var options = new LoaderOptions();
      options.setMergeOnCompose(true);
      return requireNonNullElse(
          new Yaml(options).compose(new StringReader(yaml)), scalar(Tag.NULL, ""));
    } catch (MarkedYAMLException e) {
      Mark place = e.getProblemMark();
      String line = place == null ? "" : ":" + (place.getLine() + 1);
      String hint =
          place == null ? "" : hint(yaml.codePoints().skip(place.getIndex()).findFirst().orElse(0));
      throw new BadInputException(
          origin + line + ": this is not valid YAML: " + e.getProblem() + "." + hint, e);
    } catch (YAMLException | ClassCastException e) {
      throw new BadInputException(origin + ": this is not valid YAML: " + Texts.reason(e) + ".", e);
    }
  }

  /** For the usual mistakes, by the character at which the parser stopped. */
  private static String hint(int character) {
    return switch (character) {
      case '\t' -> " Indent with spaces, not tabs.";
      case '[' -> " Put a hostlist with brackets in quotes.";
      default -> "";
    };
  }

  public boolean isNull() {
    return node.getTag().equals(Tag.NULL);
  }

  /** For a list whose default is not empty, where no value could mean either. */
  public Value given() {
    if (isNull()) {
      throw mistake("a value is missing. Write [] for none, or leave the key out.");
    }
    return this;
  }

  /** Refuses a key or an item with no value, at any depth inside this one. */
  void requireValuesInside() {
    requireValuesInside(Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  /** An alias can lead back to a node that holds it. */
  private void requireValuesInside(Set<Node> seen) {
    if (node instanceof ScalarNode || !seen.add(node)) {
      return;
    }
    for (Value inner : node instanceof MappingNode ? mapping().values() : list()) {
      if (inner.isNull()) {
        throw inner.mistake("a value is missing. Give it one, or leave it out.");
      }
      inner.requireValuesInside(seen);
    }
  }

  public boolean isScalar() {
    return structured() instanceof ScalarNode;
  }

  public BadInputException mistake(String problem) {
    return mistakeAt(node, problem);
  }

  private BadInputException mistakeAt(Node where, String problem) {
    String line =
        inFile && where.getStartMark() != null ? ":" + (where.getStartMark().getLine() + 1) : "";
    return new Mistake(
        origin + line + ": " + (key.isEmpty() ? "" : key + ": ") + problem, List.of(where));
  }

  /** The same complaint, known to come from within this value or from a file that it names. */
  private BadInputException within(BadInputException complaint) {
    Stream<Node> inner =
        complaint instanceof Mistake mistake ? mistake.places().stream() : Stream.empty();
    return new Mistake(
        String.valueOf(complaint.getMessage()), Stream.concat(inner, Stream.of(node)).toList());
  }

  Node node() {
    return node;
  }

  public String text() {
    if (node instanceof ScalarNode scalar && !isNull()) {
      return scalar.getValue();
    }
    throw mistake(
        isNull() ? "a value is missing." : "expected a single value, not a list or a mapping.");
  }

  /** Applies a parser, and adds the place to whatever it complains of. */
  public <T> T as(Function<String, T> parser) {
    String text = text();
    try {
      return parser.apply(text);
    } catch (BadInputException | InvalidPathException e) {
      throw mistake(String.valueOf(e.getMessage()));
    }
  }

  /** A list, or one text with commas, which may begin with the bracket of an IPv6 address. */
  public <T> List<T> oneOrMore(Function<String, T> parser) {
    List<Value> items =
        node instanceof SequenceNode || text().strip().matches("\\[.*]") ? list() : List.of(this);
    List<T> all =
        items.stream()
            .flatMap(item ->
                item
                    .as(text -> Texts.words(text.replace(',', ' ')).stream().map(parser).toList())
                    .stream())
            .distinct()
            .toList();
    if (all.isEmpty()) {
      throw mistake("a value is missing.");
    }
    return all;
  }

  /** As a flag or a variable would hold it: a single value as it is, and anything else as YAML. */
  public String onOneLine() {
    return node instanceof ScalarNode scalar ? scalar.getValue() : flow(node);
  }

  private static String flow(Node node) {
    return switch (node) {
      case SequenceNode list ->
          list.getValue().stream().map(Value::flow).collect(joining(", ", "[", "]"));
      case MappingNode mapping ->
          mapping.getValue().stream()
              .map(entry -> flow(entry.getKeyNode()) + ": " + flow(entry.getValueNode()))
              .collect(joining(", ", "{", "}"));
      case ScalarNode scalar when !scalar.getTag().equals(Tag.NULL) ->
          scalar.getValue().matches("(?i)(?!null$)\\w[\\w./%-]*")
              ? scalar.getValue()
              : Json.write(scalar.getValue());
      default -> "null";
    };
  }

  public Path path() {
    return as(Path::of);
  }

  /** A path that, if it is relative, starts at the folder of the file in which it is written. */
  public Path neighbour() {
    return inFile ? Path.of(origin).resolveSibling(path()) : path();
  }

  public Duration duration() {
    return as(Durations::parse);
  }

  public Duration durationOfAtLeast(Duration least) {
    Duration duration = duration();
    if (duration.compareTo(least) < 0) {
      throw mistake("it must be at least " + Durations.format(least) + ".");
    }
    return duration;
  }

  public Duration durationBetween(Duration least, Duration most) {
    if (duration().compareTo(most) > 0) {
      throw mistake("it may be at most " + Durations.format(most) + ".");
    }
    return durationOfAtLeast(least);
  }

  public double decimal() {
    if (!text().strip().matches("\\d{1,6}(\\.\\d{1,6})?")) {
      throw mistake("'" + text() + "' is not a number such as 2.5.");
    }
    return Double.parseDouble(text());
  }

  public <E extends Enum<E> & Word> E word(Class<E> type) {
    return as(text -> Word.parse(type, text));
  }

  public int number(int least, int most) {
    String text = text().strip();
    if (text.matches("\\d{1,9}")
        && Integer.parseInt(text) >= least
        && Integer.parseInt(text) <= most) {
      return Integer.parseInt(text);
    }
    throw mistake("'" + text + "' is not a whole number from " + least + " to " + most + ".");
  }

  public boolean flag() {
    return switch (text().strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw mistake("'" + text() + "' is neither true nor false.");
    };
  }

  /** A hostlist, or a list of them. */
  public Set<String> nodes() {
    return list().stream()
        .flatMap(item -> item.as(Hostlist::expand).stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  /** The items of a list. Anything else counts as a list of one. */
  public List<Value> list() {
    Node whole = structured();
    if (whole instanceof SequenceNode sequence) {
      return sequence.getValue().stream()
          .map(item -> new Value(origin, inFile, key, item))
          .toList();
    }
    return isNull() ? List.of() : List.of(new Value(origin, inFile, key, whole));
  }

  /**
   * Each item of a list, parsed. A check can then go on past one whose mistake is in another file.
   */
  public <T> List<T> each(Function<Value, T> parser) {
    return list().stream().map(item -> item.parsedBy(parser)).toList();
  }

  <T> T parsedBy(Function<Value, T> parser) {
    try {
      return parser.apply(this);
    } catch (BadInputException e) {
      throw within(e);
    }
  }

  /** A mapping with keys of the user's choice. */
  public Map<String, Value> mapping() {
    return entries(null);
  }

  /** A mapping that may hold only these keys. */
  public Map<String, Value> mapping(Collection<String> allowed) {
    return entries(allowed);
  }

  /** The value of a key that a mapping must have. */
  public Value required(String name) {
    Value value = mapping().get(name);
    if (value == null) {
      throw mistake("'" + name + "' is missing.");
    }
    return value;
  }

  private Map<String, Value> entries(@Nullable Collection<String> allowed) {
    var entries = new LinkedHashMap<String, Value>();
    if (isNull()) {
      return entries;
    }
    if (!(structured() instanceof MappingNode mapping)) {
      throw mistake("expected lines of the form 'key: value'.");
    }
    for (NodeTuple tuple : mapping.getValue()) {
      String name = new Value(origin, inFile, key, tuple.getKeyNode()).text();
      if (allowed != null && !allowed.contains(name)) {
        throw mistakeAt(
            tuple.getKeyNode(), "unknown key '" + name + "'. " + Spelling.hint(name, allowed));
      }
      var value =
          new Value(origin, inFile, key.isEmpty() ? name : key + "." + name, tuple.getValueNode());
      if (entries.put(name, value) != null) {
        throw mistakeAt(tuple.getKeyNode(), "'" + name + "' is given twice.");
      }
    }
    return entries;
  }

  private Node structured() {
    return !inFile
            && node instanceof ScalarNode scalar
            && scalar.getValue().matches("(?s)\\s*[\\[{].*")
        ? compose(origin, scalar.getValue())
        : node;
  }
}
