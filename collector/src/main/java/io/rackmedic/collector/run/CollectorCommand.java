package io.rackmedic.collector.run;

import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.Hangup;
import io.rackmedic.runtime.settings.Settings;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic collector}. Its options are read through Settings. */
@Command(
    name = "collector",
    description = "Gather the agents' reports, serve metrics and the API, and order repairs.")
public final class CollectorCommand implements Subcommand {
  private static final Logger LOG = Logger.getLogger(CollectorCommand.class.getName());

  @Spec CommandSpec spec;

  @Mixin StoreOptions store = new StoreOptions();

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where to serve metrics, the API and the web page. Default: 127.0.0.1:9477")
  @Nullable String listen;

  @Option(
      names = "--agent-listen",
      paramLabel = "HOST:PORT",
      description = "Where agents connect, over TLS. Default: 0.0.0.0:9478")
  @Nullable String agentListen;

  @Option(
      names = "--automation",
      paramLabel = "LEVEL",
      description = "observe, assist (the default), contain or auto.")
  @Nullable String automation;

  @Option(
      names = "--scheduler",
      paramLabel = "NAME",
      description = "none (the default), slurm or kubernetes.")
  @Nullable String scheduler;

  @Option(
      names = "--reset-admin-token",
      description = "Write a new admin.token in place of a lost one.")
  boolean resetAdminToken;

  @Override
  public Integer call() throws InterruptedException {
    Settings settings = StoreOptions.settings(spec);
    CollectorConfig chosen = CollectorSettings.config(settings, resetAdminToken);
    var started = new CompletableFuture<Collector>();
    Hangup.runs(() -> started.join().reload("SIGHUP"));
    var collector =
        new Collector(
            chosen,
            new Collector.Origin(settings, () -> StoreOptions.settings(spec)),
            Clock.SYSTEM,
            entry -> LOG.info(entry.node() + " " + entry.type() + " " + entry.summary()));
    started.complete(collector);
    String url = chosen.access().scheme() + "://" + collector.address();
    LOG.info(
        "Serving "
            + url
            + "/metrics and agents on "
            + collector.agentAddress()
            + "; automation is "
            + chosen.rules().policy().site().automation().word()
            + "; tokens and data are in "
            + chosen.store().data()
            + (chosen.store().postgres() == null ? "" : " and " + chosen.store())
            + "; the fleet's page is "
            + url
            + "/");
    return Daemons.serveUntilStopped(collector::close);
  }
}
