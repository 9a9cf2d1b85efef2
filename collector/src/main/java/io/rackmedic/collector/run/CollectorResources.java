package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.api.PageRoutes;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.DataFolder;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * What a collector has for as long as it runs, whether it leads or not.
 *
 * @param listener hears of each history entry once it is stored
 */
record CollectorResources(
    CollectorConfig config,
    DataFolder data,
    DataSource database,
    Authority authority,
    PageRoutes page,
    Clock clock,
    Consumer<HistoryEntry> listener) {}
