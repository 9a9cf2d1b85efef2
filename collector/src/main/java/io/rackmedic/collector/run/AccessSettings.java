package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.SiteCertificate;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who may join, and how the ports prove themselves. docs/settings.md describes the settings.
 *
 * @param web null for plain HTTP
 * @param agents null for the collector's own authority
 */
public record AccessSettings(
    Enrolment.Names names,
    SiteCertificate.@Nullable Source web,
    SiteCertificate.@Nullable Source agents) {
  private static final Setting<Set<String>> DISKLESS = new Setting<>("diskless", Value::nodes);
  private static final Setting<Set<String>> JOINABLE =
      new Setting<>("joinable", value -> value.given().nodes());
  private static final Setting<Path> CERTIFICATE =
      new Setting<>("tls.certificate", Value::neighbour);
  private static final Setting<Path> KEY = new Setting<>("tls.key", Value::neighbour);
  private static final Setting<Path> AGENT_CERTIFICATE =
      new Setting<>("agentTls.certificate", Value::neighbour);
  private static final Setting<Path> AGENT_KEY = new Setting<>("agentTls.key", Value::neighbour);

  static final List<Setting<?>> ALL =
      List.of(DISKLESS, JOINABLE, CERTIFICATE, KEY, AGENT_CERTIFICATE, AGENT_KEY);

  static AccessSettings read(Settings settings) {
    return new AccessSettings(
        new Enrolment.Names(settings.get(DISKLESS, Set.of()), settings.find(JOINABLE).orElse(null)),
        source(settings, CERTIFICATE, KEY),
        source(settings, AGENT_CERTIFICATE, AGENT_KEY));
  }

  private static SiteCertificate.@Nullable Source source(
      Settings settings, Setting<Path> certificate, Setting<Path> key) {
    if (settings.find(certificate).isEmpty() && settings.find(key).isPresent()) {
      throw settings
          .written(key)
          .orElseThrow()
          .mistake("it needs '" + certificate.key() + "' beside it.");
    }
    return settings
        .find(certificate)
        .map(file -> new SiteCertificate.Source(file, settings.get(key, file)))
        .orElse(null);
  }

  String scheme() {
    return web == null ? "http" : "https";
  }
}
