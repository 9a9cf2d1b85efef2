package io.rackmedic.collector.run;

import io.rackmedic.cli.process.DataFolder;
import io.rackmedic.cli.process.UnavailableException;
import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.api.AdminRoutes;
import io.rackmedic.collector.api.AlertRoute;
import io.rackmedic.collector.api.OverviewRoute;
import io.rackmedic.collector.api.PageRoutes;
import io.rackmedic.collector.api.ReadRoutes;
import io.rackmedic.collector.api.TestRoutes;
import io.rackmedic.collector.api.WebServer;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetBoard;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.link.AgentServer;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.Archive;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** A running collector. */
public final class Collector implements AutoCloseable {
  private static final int DEADLINE_SECONDS = 30;

  private final Deque<Runnable> closers = new ArrayDeque<>();
  // Held because Vert.x closes a server once nothing refers to it.
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private final Address address;
  private final Address agentAddress;
  private final FleetBoard board;
  private final Consumer<TestRequest> tester;
  private final Supplier<Set<String>> routes;

  /**
   * Starts a collector, and returns once both ports are open.
   *
   * @param listener hears of each history entry once it is stored; it must not block
   */
  public Collector(CollectorConfig config, Clock clock, Consumer<HistoryEntry> listener) {
    try {
      DataFolder data = DataFolder.open(config.data());
      closers.push(data::close);
      DataSource database = Database.open(data.resolve(Database.FILE));
      var journal = new SqlJournal(database, clock.now());
      var archive = new Archive(database);
      closers.push(journal::close);
      closers.push(archive::close);

      Authority authority = Authority.open(data, journal.tokens().isEmpty(), clock.now());
      var tokens = new Tokens(journal, clock, authority.pin());
      tokens.writeFirstTokens(data, config.resetAdminToken());

      var meters = new Meters();
      SerialWorker fleetThread = worker("fleet");
      Scheduling scheduling =
          config.scheduler() == null ? null : connect(config.scheduler(), clock);
      var fleet =
          new Fleet(
              config.rules(),
              journal,
              scheduling,
              clock,
              fleetThread,
              config.heartbeat(),
              listener.andThen(meters::count));
      board = fleet.board();
      meters.watch(board);
      closers.push(() -> fleetThread.execute(fleet::stop));
      fleetThread.repeat(Duration.ofSeconds(1), fleet::tick);
      if (scheduling != null) {
        SerialWorker sweeper = worker("scheduler-sweep");
        sweeper.execute(fleet::sweepScheduler);
        sweeper.repeat(scheduling.poll(), fleet::sweepScheduler);
      }

      var web =
          new WebServer(
              tokens,
              meters,
              new ReadRoutes(board, archive, worker("archive"), clock),
              new AdminRoutes(fleet, tokens, fleetThread, clock),
              new TestRoutes(fleet, fleetThread),
              new OverviewRoute(board, journal.epoch(), config.grafana(), clock),
              new AlertRoute(config.alerts(), fleet, fleetThread, meters, clock),
              new PageRoutes(worker("page")),
              config.protectMetrics());
      var agents =
          new AgentServer(
              new Enrolment(tokens, fleet, config.diskless(), clock, config.silence()),
              fleet,
              fleetThread,
              meters,
              config.silence());
      Vertx vertx = vertx();
      routes = () -> web.routes(vertx);
      tester = request -> fleetThread.execute(() -> fleet.trials().start(request, "demo"));
      agentAddress =
          open(
              vertx,
              config.agentListen(),
              () ->
                  agents.listen(
                      vertx, config.agentListen(), authority.issueServerIdentity(clock.now())));
      address = open(vertx, config.listen(), () -> web.listen(vertx, config.listen()));
    } catch (IOException | StoreException e) {
      close();
      throw new UnavailableException(
          "Cannot use the data folder " + config.data() + ": " + Texts.reason(e) + ".", e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Scheduling connect(CollectorConfig.SchedulerChoice choice, Clock clock) {
    Scheduler scheduler = choice.connect().apply(clock);
    closers.push(scheduler::close);
    return new Scheduling(scheduler, worker("scheduler"), choice.poll());
  }

  private SerialWorker worker(String name) {
    var worker = new SerialWorker(name);
    closers.push(worker::close);
    return worker;
  }

  private Vertx vertx() {
    var options =
        new VertxOptions()
            .setEventLoopPoolSize(2)
            .setPreferNativeTransport(true)
            .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(10));
    options.getFileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    Vertx vertx = Vertx.vertx(options);
    closers.push(() ->
        vertx
            .close()
            .toCompletionStage()
            .toCompletableFuture()
            .completeOnTimeout(null, 5, TimeUnit.SECONDS)
            .join());
    return vertx;
  }

  /**
   * Each port is a verticle with an event loop of its own, so that a scrape delays no heartbeat.
   */
  private Address open(Vertx vertx, Address wanted, Supplier<Future<HttpServer>> listen) {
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

  public Address address() {
    return address;
  }

  public Address agentAddress() {
    return agentAddress;
  }

  public Set<String> routes() {
    return routes.get();
  }

  /** For the demo, which has no operator. */
  public void startTest(TestRequest request) {
    tester.accept(request);
  }

  public FleetBoard board() {
    return board;
  }

  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
