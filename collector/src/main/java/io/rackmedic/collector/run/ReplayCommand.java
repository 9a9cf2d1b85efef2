package io.rackmedic.collector.run;

import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.replay.Recording;
import io.rackmedic.collector.replay.Replay;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.collector.replay.ReplayScope;
import io.rackmedic.collector.replay.ReplayService;
import io.rackmedic.collector.replay.ReplayText;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic replay}. */
@Command(
    name = "replay",
    description =
        "Run the recorded past again, perhaps under other settings, and show where the decisions"
            + " differ. It changes nothing.")
public final class ReplayCommand implements Subcommand {
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "Report only on this node or hostlist, and in full.")
  @Nullable String nodes;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "A duration before now (30d), a day in UTC (2026-03-01) or a moment"
              + " (2026-03-01T08:00:00Z). Default: 30d")
  String since = "30d";

  @Option(names = "--until", paramLabel = "TIME", description = "The same. Default: now")
  @Nullable String until;

  @Option(
      names = "--with",
      paramLabel = "FILE",
      description =
          "A whole settings file of the collector, in place of the settings that it has now.")
  @Nullable Path with;

  @Option(
      names = "--backup",
      paramLabel = "FILE",
      description =
          "Replay this backup here, and ask no collector. Without --with, its last settings are"
              + " used.")
  @Nullable Path backup;

  @Override
  public Integer call() {
    FleetConfig rules =
        with == null
            ? null
            : FleetSettings.rules(Settings.gather(CollectorSettings.ALL, with, Map.of(), Map.of()));
    var request = new ReplayRequest(since, until, nodes, rules == null ? null : rules.written());
    ReplayScope scope = ReplayScope.of(request, Clock.SYSTEM.now());
    ReplayReport report =
        backup == null
            ? api.call(
                "POST",
                "replays",
                request,
                ReplayReport.class,
                ReplayService.DEADLINE.plusSeconds(30))
            : replay(backup, scope, rules);
    output.print(report, terminal -> new ReplayText(terminal, report, nodes != null).print());
    return 0;
  }

  private static ReplayReport replay(Path backup, ReplayScope scope, @Nullable FleetConfig rules) {
    try (var recording = new Recording(Database.ofBackup(backup))) {
      return Replay.run(
          recording,
          scope,
          rules == null ? FleetSettings.rules(recording.latestSettings()) : rules,
          () -> {});
    } catch (StoreException e) {
      throw new BadInputException(
          backup + " is damaged, or is no backup from 'rackmedic backup': " + e.getMessage() + ".",
          e);
    }
  }
}
