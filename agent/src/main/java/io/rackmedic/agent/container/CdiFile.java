package io.rackmedic.agent.container;

import io.rackmedic.cli.settings.Value;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Container Device Interface file for NVIDIA GPUs.
 *
 * @param majors by device node, where the file fixes one
 */
public record CdiFile(String path, Map<String, Integer> majors) {
  private static final Pattern NVIDIA_KIND =
      Pattern.compile("\\bkind\"?\\s*:\\s*[\"']?[\\w.-]*nvidia\\.com/");

  public static boolean isForNvidia(String text) {
    return NVIDIA_KIND.matcher(text).find();
  }

  /** JSON is YAML too, once the tabs that may indent it are gone. */
  static CdiFile parse(String path, String text) {
    var majors = new TreeMap<String, Integer>();
    Value file = Value.ofDocument(path, path.endsWith(".json") ? text.replace('\t', ' ') : text);
    Stream.concat(Stream.of(file), items(file, "devices"))
        .flatMap(holder -> items(holder, "containerEdits"))
        .flatMap(edits -> items(edits, "deviceNodes"))
        .forEach(node -> {
          Value major = node.mapping().get("major");
          if (major != null && major.number(0, 4095) != 0) {
            majors.put(node.required("path").text(), major.number(0, 4095));
          }
        });
    return new CdiFile(path, majors);
  }

  private static Stream<Value> items(Value mapping, String key) {
    return Optional.ofNullable(mapping.mapping().get(key)).stream()
        .flatMap(value -> value.list().stream());
  }
}
