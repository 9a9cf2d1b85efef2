package io.rackmedic.collector.run;

import io.rackmedic.collector.api.MetricsSettings;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.core.text.Address;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Urls;
import io.rackmedic.runtime.settings.Value;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The collector's settings. docs/settings.md describes them. */
public final class CollectorSettings {
  private static final Setting<Path> DATA = new Setting<>("data", Value::path);
  private static final Setting<Address> LISTEN =
      new Setting<>("listen", value -> value.as(Address::parse));
  private static final Setting<Address> AGENT_LISTEN =
      new Setting<>("agentListen", value -> value.as(Address::parse));
  private static final Setting<Duration> SILENCE =
      new Setting<>("silence", value -> value.durationOfAtLeast(Duration.ofSeconds(3)));
  private static final Setting<Boolean> PROTECT_METRICS =
      new Setting<>("protectMetrics", Value::flag);
  private static final Setting<URI> GRAFANA =
      new Setting<>(
          "grafana", value -> value.as(text -> Urls.parse(text, "https://grafana.example.org")));

  private static final Setting<Postgres> DATABASE =
      new Setting<>("database", value -> value.as(Postgres::parse));
  private static final Setting<Path> PASSWORD_FILE =
      new Setting<>("databasePasswordFile", Value::neighbour);
  private static final Setting<Duration> KEEP =
      new Setting<>("keepHistory", value -> value.durationOfAtLeast(Duration.ofDays(1)));
  private static final Setting<Duration> KEEP_RECORDING =
      new Setting<>("keepRecording", value -> value.durationOfAtLeast(Duration.ofDays(1)));
  private static final Setting<Boolean> HEALTH_ONLY =
      new Setting<>("metrics.healthOnly", Value::flag);
  private static final Setting<Integer> SHARDS =
      new Setting<>("metrics.shards", value -> value.number(1, 256));

  public static final List<Setting<?>> ALL =
      Stream.of(
              FleetSettings.ALL,
              AlertSettings.ALL,
              AccessSettings.ALL,
              SchedulerSettings.ALL,
              List.<Setting<?>>of(
                  NoticeSettings.RECEIVERS,
                  GRAFANA,
                  DATABASE,
                  PASSWORD_FILE,
                  KEEP,
                  KEEP_RECORDING,
                  HEALTH_ONLY,
                  SHARDS,
                  DATA,
                  LISTEN,
                  AGENT_LISTEN,
                  SILENCE,
                  PROTECT_METRICS))
          .flatMap(List::stream)
          .toList();

  private CollectorSettings() {}

  public static CollectorConfig config(Settings settings, boolean resetAdminToken) {
    return new CollectorConfig(
        store(settings),
        settings.get(KEEP, Duration.ofDays(400)),
        settings.get(KEEP_RECORDING, Duration.ofDays(45)),
        settings.get(LISTEN, CollectorConfig.USUAL_LISTEN),
        settings.get(AGENT_LISTEN, CollectorConfig.USUAL_AGENT_LISTEN),
        FleetSettings.rules(settings),
        SchedulerSettings.choice(settings).orElse(null),
        BmcSettings.checked(settings),
        settings.get(SILENCE, CollectorConfig.USUAL_SILENCE),
        AccessSettings.read(settings),
        new MetricsSettings(
            settings.get(PROTECT_METRICS, false),
            settings.get(HEALTH_ONLY, false),
            settings.get(SHARDS, MetricsSettings.USUAL_SHARDS)),
        AlertSettings.mapping(settings),
        settings.get(NoticeSettings.RECEIVERS, List.of()),
        settings.find(GRAFANA).map(URI::toString).orElse(null),
        resetAdminToken);
  }

  static StoreChoice store(Settings settings) {
    Optional<Postgres> postgres = settings.find(DATABASE);
    settings
        .written(PASSWORD_FILE)
        .filter(_ -> postgres.isEmpty())
        .ifPresent(stray -> {
          throw stray.mistake("it has no effect, because 'database' is not set.");
        });
    return new StoreChoice(
        settings.get(DATA, DataFolder.defaultFor("collector")),
        postgres
            .map(shared -> shared.withPasswordIn(settings.find(PASSWORD_FILE).orElse(null)))
            .orElse(null));
  }
}
