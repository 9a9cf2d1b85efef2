package io.rackmedic.collector.run;

import io.rackmedic.collector.notice.Receiver;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.Address;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.SiteAuthorities;
import io.rackmedic.runtime.settings.TextFiles;
import io.rackmedic.runtime.settings.Value;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The collector's settings for notices. docs/notices.md describes them. */
final class NoticeSettings {
  private static final int MAX_RECEIVERS = 16;
  private static final Duration USUAL_GATHER = Duration.ofSeconds(10);
  private static final Set<String> USUAL_EVENTS =
      HistoryEntry.kinds(
          "draining, ordered, repair-ended, quarantined, returned, rollout, stopped, resumed");

  static final Setting<List<Receiver>> RECEIVERS =
      new Setting<>("notices", NoticeSettings::receivers);

  private NoticeSettings() {}

  private static List<Receiver> receivers(Value value) {
    var byName = new LinkedHashMap<String, Receiver>();
    for (Value item : value.list()) {
      Receiver receiver = receiver(item);
      if (byName.put(receiver.name(), receiver) != null || byName.size() > MAX_RECEIVERS) {
        throw item.mistake(
            "there may be " + MAX_RECEIVERS + " receivers, each with a name of its own.");
      }
    }
    return List.copyOf(byName.values());
  }

  private static Receiver receiver(Value item) {
    if (item.mapping().containsKey("url")) {
      throw item.required("url")
          .mistake("the address is a secret. Put it in a file, and name that as 'urlFile'.");
    }
    Map<String, Value> keys =
        item.mapping(List.of("name", "urlFile", "format", "events", "gather", "proxy", "caFile"));
    Function<String, Optional<Value>> key = name -> Optional.ofNullable(keys.get(name));
    // The keys that may be left out come first, so that a check lists their mistakes too.
    Receiver.Format format =
        key.apply("format")
            .map(value -> value.word(Receiver.Format.class))
            .orElse(Receiver.Format.CLOUDEVENTS);
    Set<String> events = key.apply("events").map(NoticeSettings::events).orElse(USUAL_EVENTS);
    Duration gather =
        key.apply("gather")
            .map(value -> value.durationBetween(Duration.ofSeconds(1), Duration.ofHours(1)))
            .orElse(USUAL_GATHER);
    Address proxy = key.apply("proxy").map(value -> value.as(Address::parse)).orElse(null);
    Path caFile = key.apply("caFile").map(NoticeSettings::authorities).orElse(null);
    Value name = item.required("name");
    if (!name.text().matches("[\\w.-]{1,40}")) {
      throw name.mistake("use up to 40 letters, digits, '.', '_' and '-'.");
    }
    return new Receiver(
        name.text(), url(item.required("urlFile")), format, events, gather, proxy, caFile);
  }

  private static Set<String> events(Value events) {
    return events.oneOrMore(HistoryEntry::kinds).stream()
        .flatMap(Set::stream)
        .collect(Collectors.toUnmodifiableSet());
  }

  private static Path authorities(Value file) {
    var _ = file.as(_ -> new SiteAuthorities(file.neighbour()).trust());
    return file.neighbour();
  }

  /** No complaint repeats what the file holds, or its name, which may be the address by mistake. */
  private static URI url(Value urlFile) {
    Path file = urlFile.neighbour();
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw urlFile.mistake("name a file that holds the address, and that the collector can read.");
    }
    String text = urlFile.as(_ -> TextFiles.read(file, "the receiver's address")).strip();
    try {
      var url = new URI(text);
      if (url.getHost() != null
          && url.getPort() <= 65_535
          && url.getUserInfo() == null
          && text.matches("https?://.*")) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Reported below, with the other ways of being wrong.
    }
    throw urlFile.mistake(
        file + " must hold one URL that begins with http:// or https://, and has no user in it.");
  }
}
