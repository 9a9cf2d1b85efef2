package io.rackmedic.collector.job;

import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the scheduler's list of jobs, and has each change stored. One thread uses it. */
final class JobRecorder {
  private record Key(String id, Instant startedAt) {
    static Key of(JobRun run) {
      return new Key(run.id(), run.startedAt());
    }
  }

  private final Predicate<String> hasAgent;
  private final Consumer<List<JobRun>> store;
  private Map<Key, JobRun> known = new HashMap<>();

  /** The store throws if it fails, and is then given the same changes again. */
  JobRecorder(List<JobRun> unfinished, Predicate<String> hasAgent, Consumer<List<JobRun>> store) {
    this.hasAgent = hasAgent;
    this.store = store;
    unfinished.forEach(run -> known.put(Key.of(run), run));
  }

  void take(List<JobRun> listed, Instant now) {
    var latest = new HashMap<Key, JobRun>();
    var changed = new ArrayList<JobRun>();
    for (JobRun run : listed) {
      JobRun before = known.get(Key.of(run));
      if (before != null || isWatched(run)) {
        JobRun after = run.equals(before) ? run : merge(before, run, now);
        latest.put(Key.of(run), after);
        if (!after.equals(before)) {
          changed.add(after);
        }
      }
    }
    known.forEach((key, run) -> {
      if (run.endedAt() == null && !latest.containsKey(key)) {
        changed.add(run.endingAt(now));
      }
    });
    store.accept(changed);
    known = latest;
  }

  private boolean isWatched(JobRun run) {
    try {
      return run.nodeNames().stream().anyMatch(hasAgent);
    } catch (BadInputException e) {
      return false;
    }
  }

  /** While a job is finishing, Slurm lists only the nodes that are still busy with it. */
  private static JobRun merge(@Nullable JobRun before, JobRun run, Instant now) {
    var nodes = new TreeSet<>(run.nodeNames());
    Instant end = run.endedAt();
    if (before != null) {
      nodes.addAll(before.nodeNames());
      end = end == null ? before.endedAt() : end;
    }
    end = run.state() == JobRun.State.RUNNING ? null : end == null ? now : end;
    return new JobRun(
        run.id(),
        run.number(),
        run.user(),
        run.state(),
        Hostlist.compress(nodes),
        run.startedAt(),
        end);
  }
}
