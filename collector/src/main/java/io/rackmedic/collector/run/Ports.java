package io.rackmedic.collector.run;

import io.rackmedic.collector.access.SiteCertificate;
import io.rackmedic.collector.api.StandbyRoutes;
import io.rackmedic.collector.api.WebPort;
import io.rackmedic.collector.link.AgentPort;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.UnavailableException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Logger;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** The collector's two ports, which stay open while it changes between leading and standing by. */
final class Ports implements AutoCloseable {
  private static final int DEADLINE_SECONDS = 30;

  private static final Logger LOG = Logger.getLogger(Ports.class.getName());
  private static final Duration CERTIFICATES_READ_EVERY = Duration.ofSeconds(5);

  private final Closers closers = new Closers();
  private final Vertx vertx;
  private final WebPort web = new WebPort();
  private final AgentPort agents;
  // Held because Vert.x closes a server once nothing refers to it.
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private volatile @Nullable LeaderRuntime runtime;

  Ports(Duration silence) {
    var options =
        new VertxOptions()
            .setEventLoopPoolSize(2)
            .setPreferNativeTransport(true)
            .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(10));
    options.getFileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    vertx = Vertx.vertx(options);
    agents = new AgentPort(vertx, silence);
  }

  Address openForAgents(
      Address wanted, @Nullable SiteCertificate site, Supplier<KeyManagerFactory> own) {
    KeyManagerFactory identity = site == null ? own.get() : site.identity();
    return open(wanted, site, AgentPort.PROTOCOLS, () -> agents.listen(wanted, identity));
  }

  Address openForWeb(Address wanted, @Nullable SiteCertificate site) {
    return open(
        wanted,
        site,
        WebPort.PROTOCOLS,
        () -> web.listen(vertx, wanted, site == null ? null : site.identity()));
  }

  /** Connections that are open stay as they are. */
  private void keepFresh(HttpServer server, SiteCertificate site, Set<String> protocols) {
    closers
        .worker("certificate")
        .repeat(
            CERTIFICATES_READ_EVERY,
            () -> {
              if (site.reread()) {
                var options =
                    new ServerSSLOptions().setKeyCertOptions(KeyCertOptions.wrap(site.identity()));
                options.setEnabledSecureTransportProtocols(protocols);
                server
                    .updateSSLOptions(options, true)
                    .onFailure(error ->
                        LOG.warning("Cannot use the new certificate: " + Texts.reason(error)));
              }
            });
  }

  /**
   * Each port is a verticle with an event loop of its own, so that a scrape delays no heartbeat.
   */
  private Address open(
      Address wanted,
      @Nullable SiteCertificate site,
      Set<String> protocols,
      Supplier<Future<HttpServer>> listen) {
    try {
      vertx
          .deployVerticle(_ -> listen.get().onSuccess(servers::add))
          .toCompletionStage()
          .toCompletableFuture()
          .orTimeout(DEADLINE_SECONDS, TimeUnit.SECONDS)
          .join();
    } catch (CompletionException e) {
      throw new UnavailableException(
          "Cannot listen on " + wanted + ": " + Texts.reason(e) + ".", e);
    }
    if (site != null) {
      keepFresh(servers.getLast(), site, protocols);
    }
    return new Address(wanted.host(), servers.getLast().actualPort());
  }

  void lead(LeaderRuntime begun) {
    runtime = begun;
    web.serve(begun.web().router(vertx));
    agents.lead(begun.agentConnections());
  }

  void standBy(StandbyRoutes routes, Function<String, Optional<StoredToken>> tokens) {
    runtime = null;
    web.serve(routes.router(vertx));
    agents.standBy(tokens);
  }

  LeaderRuntime runtime() {
    return Optional.ofNullable(runtime)
        .orElseThrow(() -> new IllegalStateException("this collector does not lead"));
  }

  Set<String> routes() {
    return runtime().web().routes(vertx);
  }

  @Override
  public void close() {
    closers.close();
    vertx
        .close()
        .toCompletionStage()
        .toCompletableFuture()
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
  }
}
