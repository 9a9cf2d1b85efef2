package io.rackmedic.agent.container;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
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

  /** A file with the same device nodes and nothing else: the rest can hold secrets. */
  public static String essence(String path, String text) {
    try {
      List<Map<String, Object>> nodes =
          parse(path, text).majors.entrySet().stream()
              .map(node -> Map.<String, Object>of("path", node.getKey(), "major", node.getValue()))
              .toList();
      return Json.pretty(
          Map.of("kind", "nvidia.com/gpu", "containerEdits", Map.of("deviceNodes", nodes)));
    } catch (BadInputException e) {
      return "kind: nvidia.com/gpu\nthis file could not be read: [\n";
    }
  }

  /** The engines also take YAML in a file whose name says JSON. */
  static CdiFile parse(String path, String text) {
    var majors = new TreeMap<String, Integer>();
    Value file =
        path.endsWith(".json") && text.stripLeading().startsWith("{")
            ? Value.ofJson(path, text)
            : Value.ofDocument(path, text);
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
