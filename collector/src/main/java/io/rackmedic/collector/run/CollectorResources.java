package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.access.Validity;
import io.rackmedic.collector.api.PageRoutes;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.DataFolder;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * What a collector has for as long as it runs, whether it leads or not.
 *
 * @param config as at the start
 * @param certificates of the certificate that each TLS port now shows, by its name in the metrics
 * @param listener hears of each history entry once it is stored
 */
record CollectorResources(
    CollectorConfig config,
    LiveSettings live,
    DataFolder data,
    DataSource database,
    Authority authority,
    Map<String, Supplier<Validity>> certificates,
    BackgroundCheck backgroundCheck,
    PageRoutes page,
    Clock clock,
    Consumer<HistoryEntry> listener) {
  Meters newMeters() {
    var meters = new Meters();
    certificates.forEach(meters::watchCertificate);
    meters.watchDamage(backgroundCheck::hasFoundDamage);
    meters.watchReloads(() -> live.last().map(Reload::mistake).isPresent());
    return meters;
  }
}
