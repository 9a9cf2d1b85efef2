package io.rackmedic.benchmarks;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Settings;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/**
 * Makes a long recording in minutes: the real fleet and recorder on a fake clock, with modelled
 * nodes, jobs and an operator who approves each plan within 70 minutes. Heartbeats and ticks come
 * less often than in life, since routine ones leave no entry of their own.
 */
final class ModelledMonth implements Clock, Scheduler {
  private static final Duration TICK = Duration.ofSeconds(19);
  private static final Duration HEARTBEAT = Duration.ofHours(1);
  private static final Duration SWEEP = Duration.ofMinutes(10);

  private record Task(Instant at, long order, Runnable work) {}

  final SplittableRandom random = new SplittableRandom(1);
  final Fleet fleet;

  private final Map<String, ModelledNode> nodes = new TreeMap<>();
  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparing(Task::at).thenComparingLong(Task::order));
  private final SqlJournal journal;
  private final Instant end;
  private Instant now;
  private long tasksAdded;
  private int jobs;

  ModelledMonth(Path database, Path settings, int size, Instant start, Duration length) {
    now = start;
    end = start.plus(length);
    var source = new SQLiteDataSource();
    source.getConfig().setSynchronous(SQLiteConfig.SynchronousMode.OFF);
    source.setUrl("jdbc:sqlite:" + database);
    journal = new SqlJournal(source, start);
    Executor thread = work -> after(Duration.ZERO, work);
    fleet =
        new Fleet(
            CollectorSettings.config(
                    Settings.gather(CollectorSettings.ALL, settings, Map.of(), Map.of()), false)
                .rules(),
            onlyTheRecording(),
            new Scheduling(this, thread, SWEEP),
            this,
            thread,
            HEARTBEAT,
            _ -> {});
    every(TICK, fleet::tick);
    every(SWEEP, fleet::sweepScheduler);
    for (int number = 1; number <= size; number++) {
      var node = new ModelledNode(this, number);
      nodes.put(node.name, node);
      after(
          upTo(HEARTBEAT),
          () -> {
            node.start();
            every(HEARTBEAT, node::beat);
          });
      // The last day is left free, so that each fault is over by the end.
      after(
          Duration.ofHours(1).plus(upTo(length.minusDays(1))),
          () -> {
            node.breakDown();
            after(Duration.ofMinutes(10).plus(upTo(Duration.ofHours(1))), () -> approve(node.name));
          });
    }
  }

  /** So that the database's size is the recording's. */
  private Journal onlyTheRecording() {
    return (Journal)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Journal.class},
            (_, method, arguments) -> {
              if (!method.getName().equals("commit")) {
                return method.invoke(journal, arguments);
              }
              var recording = new Batch();
              ((Batch) arguments[0]).recording().forEach(recording::add);
              if (!recording.isEmpty()) {
                journal.commit(recording);
              }
              return null;
            });
  }

  private void approve(String node) {
    fleet.command(Set.of(node), new Input.Approved("ops", null));
  }

  void play() {
    while (tasks.element().at().isBefore(end)) {
      Task task = tasks.remove();
      now = task.at();
      task.work().run();
    }
    fleet.stop();
    journal.close();
  }

  void after(Duration delay, Runnable work) {
    tasks.add(new Task(now.plus(delay), tasksAdded++, work));
  }

  private void every(Duration period, Runnable work) {
    after(
        period,
        () -> {
          work.run();
          every(period, work);
        });
  }

  Duration upTo(Duration most) {
    return Duration.ofMillis(random.nextLong(most.toMillis()));
  }

  Job newJob(Duration length) {
    return new Job(
        Integer.toString(4_000_000 + ++jobs), "user" + random.nextInt(200), now.plus(length));
  }

  int jobs() {
    return jobs;
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Duration monotonic() {
    return Duration.between(Instant.EPOCH, now);
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) {
    return nodes.values().stream()
        .collect(Collectors.toMap(node -> node.name, ModelledNode::status));
  }

  @Override
  public Set<String> needingAgents(Map<String, SchedulerStatus> all) {
    return Set.of();
  }

  @Override
  public SchedulerStatus look(String node) {
    return nodes.get(node).status();
  }

  @Override
  public void drain(String node, String reason) {
    nodes.get(node).drained = true;
  }

  @Override
  public void release(String node) {
    nodes.get(node).drained = false;
  }
}
