package io.rackmedic.agent.command;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.CollectorTrustManager;
import io.rackmedic.agent.link.EnrollingTransport;
import io.rackmedic.agent.link.NodeName;
import io.rackmedic.agent.link.TokenReloader;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.run.AgentProcess;
import io.rackmedic.agent.store.Credential;
import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.process.Hangup;
import io.rackmedic.runtime.settings.Settings;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic agent}. */
@Command(
    name = "agent",
    description =
        "Watch this node, report to a collector, and run the repairs that the collector orders.")
public final class AgentCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin NodeOptions options = new NodeOptions();

  @Option(
      names = "--collector",
      paramLabel = "HOST:PORT",
      description =
          "The collector's --agent-listen address. Separate several collectors with commas.")
  @Nullable String collector;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "A copy of the collector's join.token.")
  @Nullable String tokenFile;

  @Option(
      names = "--node",
      paramLabel = "NAME",
      description = "This node's name. Default: the host name up to its first dot.")
  @Nullable String node;

  @Option(
      names = "--automation",
      paramLabel = "LEVEL",
      description =
          "With 'observe', this node refuses every repair, whatever the collector orders.")
  @Nullable String automation;

  @Override
  public Integer call() throws InterruptedException {
    Settings settings = AgentSettings.of(spec);
    var reloader = new CompletableFuture<AgentReloader>();
    Hangup.runs(() -> reloader.join().run());
    List<Address> addresses = settings.require(AgentSettings.COLLECTOR);
    Path tokenPath = settings.require(AgentSettings.TOKEN_FILE);
    JoinToken first = AgentSettings.readJoinToken(tokenPath);
    CollectorTrustManager trust = AgentSettings.trust(settings, first);
    var tokens = new TokenReloader(first, () -> readAgain(tokenPath), trust);
    Host host = Host.at(AgentSettings.root(settings));

    try (DataFolder data = DataFolder.open(AgentSettings.data(settings))) {
      var name =
          new NodeName(
              () -> settings.find(AgentSettings.NODE).or(() -> shortHostName(host)),
              new FolderOwner(data, host.files()),
              Clock.SYSTEM.now());
      List<Transport> collectors =
          EnrollingTransport.atEach(
              smallVertx(),
              trust,
              addresses,
              new EnrollingTransport.NodeIdentity(name, new Credential(data), tokens::latest));
      var agent = new AgentProcess(AgentSettings.config(settings), host, data, collectors);
      reloader.complete(new AgentReloader(settings, () -> AgentSettings.of(spec), agent));
      return Daemons.serveUntilStopped(agent::close);
    }
  }

  /** The file may have been a pipe, or be gone. */
  private static Optional<JoinToken> readAgain(Path file) {
    return Optional.of(file).filter(Files::isRegularFile).map(AgentSettings::readJoinToken);
  }

  public static Optional<String> shortHostName(Host host) {
    return host.files()
        .value("/proc/sys/kernel/hostname")
        .map(name -> name.replaceFirst("\\..*", ""))
        .filter(Hostlist::isName);
  }

  /** One event loop, however many cores the node has: they are the jobs'. */
  public static Vertx smallVertx() {
    var options =
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setWorkerPoolSize(1)
            .setInternalBlockingPoolSize(2)
            .setBlockedThreadCheckInterval(TimeUnit.MINUTES.toMillis(1))
            .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(60));
    options.getFileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    return Vertx.vertx(options);
  }
}
