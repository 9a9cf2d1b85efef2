package io.rackmedic.agent.triage.tool;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Texts;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the JSON of {@code dcgmi diag}, versions 2 to 4. */
final class DcgmJson implements OutputReader {
  static final String KEY = "\"test_categories\"";

  private final DcgmResults results = new DcgmResults();
  private @Nullable JsonMembers json;
  private boolean cutShort;

  @Override
  public boolean take(String line) {
    int key = json == null ? line.indexOf(KEY) : 0;
    if (key < 0) {
      return false;
    }
    json = json == null ? new JsonMembers() : json;
    if (json.add(line.substring(key))) {
      read(json.text());
    }
    return true;
  }

  private void read(String text) {
    json = null;
    try {
      for (JsonNode category : Json.read(text, JsonNode.class).path("test_categories")) {
        category.path("tests").forEach(this::takeTest);
      }
    } catch (MalformedException e) {
      cutShort |= text.contains("\"category\"");
    }
  }

  private void takeTest(JsonNode test) {
    String name = test.path("name").asText();
    for (JsonNode result : test.path("results")) {
      String gpu =
          Stream.of("entity_id", "gpu_id", "gpu_ids")
              .filter(result::has)
              .map(key -> Texts.clip(result.path(key).asText(), 40))
              .findFirst()
              .orElse(null);
      results.take(name, gpu, result.path("status").asText(), warnings(result));
    }
    JsonNode summary = test.path("test_summary");
    if (summary.has("warnings") || test.path("results").isEmpty()) {
      results.take(name, null, summary.path("status").asText(), warnings(summary));
    }
  }

  /** They have been a text, a list of texts, and a list of objects. */
  private static String warnings(JsonNode result) {
    JsonNode warnings = result.path("warnings");
    return (warnings.isArray() ? warnings.valueStream() : Stream.of(warnings))
        .map(each -> each.isObject() ? each.path("warning").asText() : each.asText())
        .collect(joining(" "));
  }

  @Override
  public boolean judge(CheckResult result) {
    if (json != null) {
      read(json.text());
    }
    if (cutShort) {
      result.cannotTell(null, "dcgmi's JSON is cut short or damaged, and was not judged");
    }
    return results.judge(result) || cutShort;
  }
}
