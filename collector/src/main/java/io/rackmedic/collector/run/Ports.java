package io.rackmedic.collector.run;

import io.rackmedic.cli.process.UnavailableException;
import io.rackmedic.collector.api.StandbyRoutes;
import io.rackmedic.collector.api.WebPort;
import io.rackmedic.collector.link.AgentPort;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** The collector's two ports, which stay open while it changes between leading and standing by. */
final class Ports implements AutoCloseable {
  private static final int DEADLINE_SECONDS = 30;

  private final Vertx vertx;
  private final WebPort web = new WebPort();
  private final AgentPort agents;
  // Held because Vert.x closes a server once nothing refers to it.
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private volatile @Nullable Term term;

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

  Address openForAgents(Address wanted, KeyManagerFactory identity) {
    return open(wanted, () -> agents.listen(wanted, identity));
  }

  Address openForWeb(Address wanted) {
    return open(wanted, () -> web.listen(vertx, wanted));
  }

  /**
   * Each port is a verticle with an event loop of its own, so that a scrape delays no heartbeat.
   */
  private Address open(Address wanted, Supplier<Future<HttpServer>> listen) {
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
    return new Address(wanted.host(), servers.getLast().actualPort());
  }

  void lead(Term begun) {
    term = begun;
    web.serve(begun.web().router(vertx));
    agents.lead(begun.reception());
  }

  void standBy(StandbyRoutes routes, Function<String, Optional<StoredToken>> tokens) {
    term = null;
    web.serve(routes.router(vertx));
    agents.standBy(tokens);
  }

  Term term() {
    return Optional.ofNullable(term)
        .orElseThrow(() -> new IllegalStateException("this collector does not lead"));
  }

  Set<String> routes() {
    return term().web().routes(vertx);
  }

  @Override
  public void close() {
    vertx
        .close()
        .toCompletionStage()
        .toCompletableFuture()
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
  }
}
