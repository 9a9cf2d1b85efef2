package io.rackmedic.agent.run;

import io.rackmedic.agent.tool.ToolReader;
import io.rackmedic.agent.tool.ToolReading;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Takes one reader's readings in the background, one at a time. Runs on the agent's loop. */
final class ToolSchedule<R extends ToolReading<R>> {
  private static final Logger LOG = Logger.getLogger(ToolSchedule.class.getName());

  /** So that a slow BMC or adapter spends at most a fifth of its time on us. */
  private static final int REST_PER_RUN = 4;

  /** However often an early reading is asked for, as by a port that flaps. */
  private static final Duration SHORTEST_REST = Duration.ofMinutes(2);

  private final @Nullable ToolReader<R> reader;
  private final AgentEnvironment environment;
  private final Runnable changed;
  private R latest;
  private Duration dueAt;
  private Duration earliestAt;
  private boolean running;
  private boolean disturbed;

  /** Whether the reading in flight began from a past that has changed since. */
  private volatile boolean outdated;

  /** With no reader it never runs. */
  ToolSchedule(
      @Nullable ToolReader<R> reader, R earlier, AgentEnvironment environment, Runnable changed) {
    this.reader = reader;
    this.latest = earlier;
    this.environment = environment;
    this.changed = changed;
    this.dueAt = environment.clock().monotonic();
    this.earliestAt = dueAt;
  }

  R latest() {
    return latest;
  }

  void tick() {
    Duration now = environment.clock().monotonic();
    if (reader != null && !running && now.compareTo(dueAt) >= 0) {
      start(reader, now);
    }
  }

  void readSoon() {
    dueAt = Collections.min(List.of(dueAt, earliestAt));
  }

  /** A repair or a person has the node. Call it in place of {@link #tick}. */
  void disturb() {
    disturbed = true;
    replace(latest.remembered());
  }

  void forget(Predicate<Finding.Key> faults) {
    replace(latest.forgetting(faults));
  }

  private void replace(R next) {
    outdated = true;
    readSoon();
    take(next);
  }

  private void start(ToolReader<R> with, Duration now) {
    running = true;
    outdated = false;
    dueAt = now.plus(with.rest());
    earliestAt = now.plus(SHORTEST_REST);
    R earlier = latest;
    var conditions = new ToolReader.Conditions(disturbed, () -> outdated);
    var _ =
        CompletableFuture.supplyAsync(() -> with.read(earlier, conditions), environment.workers())
            .whenCompleteAsync(
                (reading, error) -> {
                  running = false;
                  if (reading == null) {
                    LOG.log(
                        Level.SEVERE, "Internal error in a reading; the agent carries on", error);
                    take(latest.remembered());
                  } else if (!outdated) {
                    disturbed = false;
                    finish(with, now);
                    take(reading);
                  }
                },
                environment.loop());
  }

  private void finish(ToolReader<R> with, Duration startedAt) {
    Duration now = environment.clock().monotonic();
    Duration rested = now.plus(now.minus(startedAt).multipliedBy(REST_PER_RUN));
    dueAt = Collections.max(List.of(startedAt.plus(with.rest()), rested));
    earliestAt = Collections.max(List.of(earliestAt, rested));
  }

  private void take(R next) {
    if (!next.equals(latest)) {
      latest = next;
      changed.run();
    }
  }
}
