package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/** Keeps the record of jobs up to date. It blocks, and one thread of its own uses it. */
public final class JobArchive {
  /** Well within the 5 minutes for which Slurm lists a job that has ended. */
  public static final Duration POLLED_EVERY = Duration.ofSeconds(30);

  public static final Duration COMPARED_EVERY = Duration.ofMinutes(10);

  /** However many people ask, the scheduler is asked no more often than this. */
  private static final Duration FRESH_FOR = Duration.ofSeconds(2);

  private static final int RUNS_AT_ONCE = 500;
  private static final int MAX_COMPARED = 200_000;
  private static final int SAVED_WITHIN_SECONDS = 15;

  private final @Nullable Scheduler scheduler;
  private final HistoryReader reader;
  private final Fleet fleet;
  private final Executor fleetThread;
  private final Consumer<List<JobRun>> journal;
  private final Clock clock;
  private @Nullable JobRecorder recorder;
  private @Nullable Duration polledAt;
  private @Nullable String problem;

  /** The journal is used on the fleet's thread. */
  public JobArchive(
      @Nullable Scheduler scheduler,
      HistoryReader reader,
      Fleet fleet,
      Executor fleetThread,
      Consumer<List<JobRun>> journal,
      Clock clock) {
    this.scheduler = scheduler;
    this.reader = reader;
    this.fleet = fleet;
    this.fleetThread = fleetThread;
    this.journal = journal;
    this.clock = clock;
  }

  boolean hasScheduler() {
    return scheduler != null;
  }

  HistoryReader reader() {
    return reader;
  }

  /** Why the record may be out of date. A scheduler or a database that fails has its own alert. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  public void poll() {
    if (scheduler == null
        || (polledAt != null && clock.monotonic().minus(polledAt).compareTo(FRESH_FOR) < 0)) {
      return;
    }
    try {
      if (recorder == null) {
        recorder =
            new JobRecorder(
                reader.jobRuns().unfinished(),
                name -> fleet.view().find(name).isPresent(),
                this::save);
      }
      recorder.take(scheduler.jobRuns(), clock.now());
      problem = null;
    } catch (IOException | StoreException | CompletionException e) {
      problem = Texts.reason(e);
    }
    polledAt = clock.monotonic();
  }

  /** A slice at a time, so that no decision waits long for the fleet's thread. */
  private void save(List<JobRun> runs) {
    runs.stream()
        .gather(Gatherers.windowFixed(RUNS_AT_ONCE))
        .forEach(slice ->
            CompletableFuture.runAsync(() -> journal.accept(slice), fleetThread)
                .orTimeout(SAVED_WITHIN_SECONDS, TimeUnit.SECONDS)
                .join());
  }

  /** Raises and clears {@code jobs-failing}. */
  public void compareNodes() {
    var failing = new FailingNodes();
    try {
      reader
          .jobRuns()
          .forEachEndedSince(clock.now().minus(FailingNodes.WINDOW), MAX_COMPARED, failing::take);
    } catch (StoreException e) {
      return;
    }
    Map<String, Finding> found = failing.findings(this::hardwareOf);
    for (FleetView.Entry node : fleet.view().all()) {
      String name = node.view().name();
      List<Finding> now = Optional.ofNullable(found.get(name)).stream().toList();
      if (!now.equals(
          node.view().findings().stream()
              .filter(it -> it.check().equals(FailingNodes.CHECK))
              .toList())) {
        fleetThread.execute(
            () -> fleet.hearOf(name, new Input.Judged(Set.of(FailingNodes.CHECK), now, List.of())));
      }
    }
  }

  private String hardwareOf(String node) {
    return fleet
        .view()
        .find(node)
        .map(view ->
            view.gpus().stream()
                .map(Gpu::model)
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList()
                .toString())
        .orElse("");
  }
}
