package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.JobKeys;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.api.AdminRoutes;
import io.rackmedic.collector.api.AlertRoute;
import io.rackmedic.collector.api.JobRoutes;
import io.rackmedic.collector.api.MaintenanceRoutes;
import io.rackmedic.collector.api.OverviewRoute;
import io.rackmedic.collector.api.ReadRoutes;
import io.rackmedic.collector.api.ReplayRoute;
import io.rackmedic.collector.api.ReportRoute;
import io.rackmedic.collector.api.SettingsRoutes;
import io.rackmedic.collector.api.TestRoutes;
import io.rackmedic.collector.api.WebServer;
import io.rackmedic.collector.clock.MachineUptime;
import io.rackmedic.collector.clock.Timekeeper;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.Pruner;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.fleet.Watchdog;
import io.rackmedic.collector.job.JobArchive;
import io.rackmedic.collector.job.JobReports;
import io.rackmedic.collector.link.AgentConnections;
import io.rackmedic.collector.notice.Notices;
import io.rackmedic.collector.replay.ReplayService;
import io.rackmedic.collector.scheduler.LeaseCheckingScheduler;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** All that a collector runs while it leads. It begins from the store alone, as after a restart. */
final class LeaderRuntime implements AutoCloseable {
  private static final Duration PRUNED_EVERY = Duration.ofMinutes(1);

  private final Closers closers = new Closers();
  private final SqlJournal journal;
  private final Timekeeper timekeeper;
  private final SerialWorker fleetThread;
  private final Tokens tokens;
  private final Fleet fleet;
  private final WebServer web;
  private final AgentConnections agentConnections;

  /** The lease is null on SQLite, where the lock on the data folder keeps other collectors out. */
  LeaderRuntime(CollectorResources resources, @Nullable Lease lease, boolean resetAdminToken)
      throws IOException {
    CollectorConfig config = resources.config();

    try {
      journal =
          lease == null
              ? new SqlJournal(resources.database(), resources.clock().now())
              : new SqlJournal(resources.database(), lease);
      closers.add(journal::close);
      timekeeper = new Timekeeper(journal, resources.clock(), MachineUptime.read());
      Clock clock = timekeeper.clock();
      var archive = new HistoryReader(resources.database());
      closers.add(archive::close);
      tokens = new Tokens(journal, clock, resources.authority().pin());
      tokens.writeFirstTokens(resources.data(), resetAdminToken);
      var meters = resources.newMeters();
      var bmcs = new BmcWorkers();
      closers.add(bmcs::close);
      fleetThread = closers.worker("fleet");
      Scheduling scheduling =
          config.scheduler() == null ? null : connect(config.scheduler(), lease, clock);
      LiveSettings live = resources.live();
      FleetConfig rules = live.rules();
      fleet =
          new Fleet(
              rules,
              journal,
              scheduling,
              bmcs.control(config.bmcs(), lease),
              clock,
              fleetThread,
              config.heartbeat(),
              resources.listener().andThen(meters::count));
      meters.watch(fleet.view());
      if (lease != null) {
        meters.showLeading(true);
        lease.letLapseWhile(fleet.view()::isHung);
      }
      closers.add(() -> fleetThread.execute(fleet::stop));
      fleetThread.repeat(Duration.ofSeconds(1), fleet::tick);
      fleetThread.repeat(Duration.ofSeconds(1), timekeeper::tick);
      var watchdog = new Watchdog(fleetThread::tasksDone, fleet.view());
      closers.worker("watchdog").repeat(Duration.ofSeconds(1), watchdog::look);
      var pruner =
          new Pruner(
              () ->
                  journal.prune(timekeeper.surelyOlderThan(config.keep()), clock.now())
                      || journal.pruneRecording(timekeeper.surelyOlderThan(config.keepRecording())),
              fleet.view(),
              fleetThread);
      fleetThread.repeat(PRUNED_EVERY, pruner::prune);
      fleetThread.execute(pruner::prune);
      if (scheduling != null) {
        SerialWorker sweeper = closers.worker("scheduler-sweep");
        sweeper.execute(fleet::sweepScheduler);
        sweeper.repeat(scheduling.poll(), fleet::sweepScheduler);
      }
      var replays =
          new ReplayService(
              resources.database(),
              live::rules,
              FleetSettings::rules,
              closers.worker("replay"),
              clock);
      closers.add(replays::close);
      var notices =
          new Notices(
              resources.database(),
              (name, position) -> fleetThread.execute(() -> fleet.told(name, position)),
              clock);
      closers.add(notices::close);
      meters.watchNotices(notices::view);
      followSettings(live, rules, notices);
      SerialWorker archiveThread = closers.worker("archive");
      var spans = new HistoryReader(resources.database());
      closers.add(spans::close);
      web =
          new WebServer(
              tokens,
              meters,
              new ReadRoutes(fleet.view(), archive, archiveThread, clock),
              new AdminRoutes(fleet, tokens, fleetThread, clock),
              new TestRoutes(fleet, fleetThread),
              new MaintenanceRoutes(fleet, fleetThread, archive, archiveThread, clock),
              new ReportRoute(spans, closers.worker("report"), clock),
              new SettingsRoutes(
                  fleet.view(), notices, live::last, live::reload, closers.worker("settings")),
              new OverviewRoute(fleet.view(), journal.epoch(), config.grafana(), clock),
              new AlertRoute(config.alerts(), fleet, fleetThread, meters, clock),
              new ReplayRoute(replays, fleet, fleetThread),
              new JobRoutes(followJobs(resources, scheduling, clock), new JobKeys(tokens, clock)),
              resources.page(),
              config.metrics());
      agentConnections =
          new AgentConnections(
              new Enrolment(tokens, fleet, config.access().names(), clock, config.silence()),
              fleet,
              fleetThread,
              meters,
              config.silence(),
              clock);
    } catch (IOException | RuntimeException e) {
      closers.close();
      throw e;
    }
  }

  private void followSettings(LiveSettings live, FleetConfig atStart, Notices notices) {
    var applied = new AtomicReference<>(atStart.written());
    Runnable catchUp =
        () -> {
          FleetConfig latest = live.rules();
          if (!applied.getAndSet(latest.written()).equals(latest.written())) {
            fleetThread.execute(() -> fleet.reconfigure(latest));
          }
          notices.serve(live.receivers());
        };
    live.follow(
        catchUp,
        reload ->
            fleetThread.execute(() ->
                fleet.note(HistoryEntry.FLEET, HistoryEntry.Type.SETTINGS, reload.describe())));
    closers.add(() -> live.follow(() -> {}, _ -> {}));
  }

  private JobReports followJobs(
      CollectorResources resources, @Nullable Scheduling scheduling, Clock clock) {
    var reader = new HistoryReader(resources.database());
    closers.add(reader::close);
    SerialWorker thread = closers.worker("jobs");
    var archive =
        new JobArchive(
            scheduling == null ? null : scheduling.scheduler(),
            reader,
            fleet,
            fleetThread,
            journal::saveJobRuns,
            clock);
    thread.repeat(JobArchive.POLLED_EVERY, archive::poll);
    thread.repeat(JobArchive.COMPARED_EVERY, archive::compareNodes);
    return new JobReports(archive, thread, fleet.view(), clock);
  }

  private Scheduling connect(
      CollectorConfig.SchedulerChoice choice, @Nullable Lease lease, Clock clock) {
    Scheduler scheduler = choice.connect().apply(clock);
    closers.add(scheduler::close);
    return new Scheduling(
        lease == null ? scheduler : new LeaseCheckingScheduler(scheduler, lease),
        closers.worker("scheduler"),
        choice.poll());
  }

  /** Whether it should make way for one that starts by the system clock's new time. */
  boolean shouldFollowClock() {
    return timekeeper.shouldFollowStep() && fleet.view().canWrite();
  }

  WebServer web() {
    return web;
  }

  AgentConnections agentConnections() {
    return agentConnections;
  }

  Tokens tokens() {
    return tokens;
  }

  FleetView fleetView() {
    return fleet.view();
  }

  void startRollout(RolloutRequest request, String author) {
    fleetThread.execute(() -> fleet.rollouts().start(request, author));
  }

  void startTest(TestRequest request, String author) {
    fleetThread.execute(() -> fleet.tests().start(request, author));
  }

  @Override
  public void close() {
    closers.close();
  }
}
