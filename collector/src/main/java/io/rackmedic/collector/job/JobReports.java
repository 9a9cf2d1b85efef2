package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.JobReport.Verdict;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.job.NodeDirectory;
import io.rackmedic.core.job.Verdicts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.UnavailableException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what is known of a job. Its methods are for an event loop, and none blocks. */
public final class JobReports {
  private static final int MAX_RUNS = 100;
  private static final int MAX_EVENTS = 1000;
  private static final int MAX_AT_ONCE = 16;

  private final JobArchive archive;
  private final SerialWorker thread;
  private final FleetView fleet;
  private final Clock clock;
  private final Semaphore room = new Semaphore(MAX_AT_ONCE);

  /** The thread is the archive's. */
  public JobReports(JobArchive archive, SerialWorker thread, FleetView fleet, Clock clock) {
    this.archive = archive;
    this.thread = thread;
    this.fleet = fleet;
    this.clock = clock;
  }

  /**
   * Empty if no such job is on record.
   *
   * @param watch how long a running job is watched
   */
  public Future<Optional<JobReport>> of(String id, Duration watch, boolean withAddresses) {
    if (!room.tryAcquire()) {
      return Future.failedFuture(
          new UnavailableException(
              "Too many jobs are being looked at. Try again in a minute.", null));
    }
    return thread
        .ask(() -> runsOf(id))
        .compose(runs ->
            runs.isEmpty()
                ? Future.succeededFuture(Optional.<JobReport>empty())
                : report(id, runs, watch, withAddresses).map(Optional::of))
        .andThen(_ -> room.release());
  }

  private List<JobRun> runsOf(String id) {
    archive.poll();
    List<JobRun> runs = archive.reader().jobRuns().of(id, MAX_RUNS).reversed();
    if (runs.isEmpty() && !archive.hasScheduler()) {
      throw new BadInputException(
          "The collector knows no jobs, because its setting 'scheduler' is none.");
    }
    if (runs.isEmpty() && archive.problem().isPresent()) {
      throw new UnavailableException(
          "No job '"
              + Texts.clip(id, 100)
              + "' is on record, and the list of jobs cannot be brought up to date: "
              + archive.problem().get()
              + ".",
          null);
    }
    return runs;
  }

  private Future<JobReport> report(
      String id, List<JobRun> runs, Duration watch, boolean withAddresses) {
    var agents = new JobAgents(fleet);
    List<JobRun> running = runs.stream().filter(run -> run.endedAt() == null).toList();
    // The tasks of an array do different work, and are no fellows.
    Future<LiveReport> live =
        running.size() == 1
            ? watch(running.getFirst(), watch, agents)
            : Future.succeededFuture(
                running.isEmpty()
                    ? LiveReport.NONE
                    : new LiveReport(
                        List.of(),
                        List.of(
                            "Several of its tasks are running. Ask for one, such as "
                                + running.getFirst().id()
                                + ", to see whether it is slow or hangs."),
                        false));
    Future<Optional<List<JobReport.Addresses>>> addresses =
        withAddresses
            ? agents.addresses(runs).map(Optional::of)
            : Future.succeededFuture(Optional.empty());
    return Future.all(live, addresses)
        .compose(_ ->
            thread.ask(() ->
                assemble(
                    id,
                    PastReport.of(runs, fleet, archive.reader()),
                    live.result(),
                    addresses.result().orElse(null))));
  }

  private Future<LiveReport> watch(JobRun run, Duration watch, JobAgents agents) {
    var nobody = new NodeDirectory(List.of());
    if (watch.isZero()) {
      return thread.ask(
          () -> LiveReport.of(new LiveReport.Look(sample(run), null), null, nobody, fleet));
    }
    Vertx vertx = requireNonNull(Vertx.currentContext()).owner();
    Future<LiveReport.Look> first = look(run, agents);
    Future<LiveReport.Look> second =
        Future.all(first, vertx.timer(watch.toMillis())).compose(_ -> look(run, agents));
    return second
        .compose(latest ->
            latest.nccl() == null || latest.nccl().status().stragglers().isEmpty()
                ? Future.succeededFuture(nobody)
                : agents.addresses(List.of(run)).map(NodeDirectory::new))
        .compose(directory ->
            thread.ask(() -> LiveReport.of(first.result(), second.result(), directory, fleet)));
  }

  private Future<LiveReport.Look> look(JobRun run, JobAgents agents) {
    return thread
        .ask(() -> sample(run))
        .compose(
            sample -> agents.nccl(run).map(told -> new LiveReport.Look(sample, told.orElse(null))));
  }

  private JobSample sample(JobRun run) {
    return JobSample.take(run, fleet, clock.monotonic());
  }

  private JobReport assemble(
      String id, PastReport past, LiveReport live, @Nullable List<JobReport.Addresses> addresses) {
    List<Suspect> suspects =
        Verdicts.rank(Stream.concat(past.suspects().stream(), live.suspects().stream()));
    Verdict verdict =
        Verdicts.of(
            suspects,
            live.hangs()
                ? Verdict.HUNG
                : past.unwatched().isEmpty() ? Verdict.NO_SIGN : Verdict.UNKNOWN);
    var notes = new ArrayList<>(live.notes());
    if (!past.unwatched().isEmpty()) {
      notes.add(
          "Nothing is known of "
              + Hostlist.compress(past.unwatched())
              + " for some of the job's time: there was no agent, it has been silent since, or its"
              + " reports were lost.");
    }
    if (past.runs().size() == MAX_RUNS) {
      notes.add("Only the job's latest " + MAX_RUNS + " runs were looked at.");
    }
    if (past.events().size() > MAX_EVENTS) {
      notes.add(
          "Only the first " + MAX_EVENTS + " of " + past.events().size() + " events are listed.");
    }
    archive
        .problem()
        .ifPresent(why -> notes.add("The job's state may be out of date: " + why + "."));
    return new JobReport(
        id,
        verdict,
        Verdicts.summary(verdict, suspects),
        past.runs(),
        suspects,
        past.events().stream().limit(MAX_EVENTS).toList(),
        notes,
        addresses,
        null);
  }
}
