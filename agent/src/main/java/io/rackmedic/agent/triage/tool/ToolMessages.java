package io.rackmedic.agent.triage.tool;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.triage.paste.Fault;
import io.rackmedic.core.text.Texts;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The messages of one line each that one host's tools and daemons wrote. */
final class ToolMessages {
  private static final int LONGEST_TEXT = 300;

  private record Key(String id, @Nullable String device, @Nullable Integer code) {}

  private record Seen(ToolMessage message, String text) {}

  private final Map<Key, Seen> seen = new LinkedHashMap<>();

  void take(ToolMessage message, String text) {
    seen.keySet().removeIf(key -> message.clears().contains(key.id()));
    // Beyond the bound, each sort of message is still kept once.
    Key key =
        seen.size() >= OutputReader.MOST_DEVICES
            ? new Key(message.id(), null, null)
            : new Key(
                message.id(),
                message.wording().group("device", text).map(BusAddress::of).orElse(null),
                message.wording().group("code", text).map(Integer::valueOf).orElse(null));
    seen.putIfAbsent(key, new Seen(message, Texts.clip(text, LONGEST_TEXT)));
  }

  /** One result for each tool. */
  Collection<CheckResult> judge() {
    Set<String> explained =
        seen.values().stream()
            .flatMap(each -> each.message().explains().stream())
            .collect(Collectors.toSet());
    var results = new LinkedHashMap<String, CheckResult>();
    seen.forEach((key, each) -> {
      CheckResult result = results.computeIfAbsent(each.message().source(), CheckResult::new);
      String advice = each.message().advice();
      Fault fault = each.message().fault();
      if (advice == null || explained.contains(key.id())) {
        return;
      }
      if (fault == null) {
        result.cannotTell(key.device(), "'" + Texts.clip(each.text(), 160) + "': " + advice);
      } else {
        result.raise(fault.finding(key.device(), key.code(), each.text(), advice, result.check()));
      }
    });
    return results.values();
  }
}
