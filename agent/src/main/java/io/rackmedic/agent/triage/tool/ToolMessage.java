package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.triage.paste.Fault;
import io.rackmedic.agent.triage.paste.Keywords;
import io.rackmedic.agent.triage.paste.Wording;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code tool-messages.yaml}, which explains the fields. */
record ToolMessage(
    String id,
    String source,
    Wording wording,
    @Nullable Fault fault,
    @Nullable String advice,
    List<String> clears,
    List<String> explains) {

  private static final String FILE = "tool-messages.yaml";
  private static final List<String> KEYS =
      List.of("id", "source", "has", "regex", "finding", "advice", "clears", "explains");
  private static final Keywords<ToolMessage> ALL =
      new Keywords<>(
          Value.ofDocument(FILE, TextFiles.resource(ToolMessage.class, FILE)).list().stream()
              .map(ToolMessage::of)
              .toList(),
          message -> message.wording.keywords());

  private static ToolMessage of(Value entry) {
    Map<String, Value> keys = entry.mapping(KEYS);
    Value advice = keys.get("advice");
    return new ToolMessage(
        entry.required("id").text(),
        entry.required("source").text(),
        Wording.of(entry),
        Fault.of(entry),
        advice == null ? null : advice.text(),
        ids(keys.get("clears")),
        ids(keys.get("explains")));
  }

  private static List<String> ids(@Nullable Value list) {
    return list == null ? List.of() : list.list().stream().map(Value::text).toList();
  }

  static @Nullable ToolMessage in(String line) {
    for (ToolMessage message : ALL.in(line)) {
      if (message.wording.fits(line) && !message.wording.isOnlyQuotedIn(line)) {
        return message;
      }
    }
    return null;
  }
}
