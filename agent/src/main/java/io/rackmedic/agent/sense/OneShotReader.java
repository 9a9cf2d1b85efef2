package io.rackmedic.agent.sense;

import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Reads every source once, side by side, for a command that has no loop. */
public final class OneShotReader {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final ThreadFactory THREADS = Daemons.named("source");

  private OneShotReader() {}

  /**
   * Returns the state of each source, by the type of its reading.
   *
   * @param knownHangs calls that are already stuck, by the name of their source: none is made again
   */
  public static Map<Class<?>, SourceState> take(
      List<Source<?>> sources, Duration deadline, Map<String, List<SourceState.Hung>> knownHangs) {
    List<CompletableFuture<SourceState>> reads =
        sources.stream()
            .map(source ->
                inThread(() ->
                    readAroundHangs(
                        source, deadline, knownHangs.getOrDefault(source.name(), List.of()))))
            .toList();
    var states = new LinkedHashMap<Class<?>, SourceState>();
    for (int i = 0; i < sources.size(); i++) {
      states.put(sources.get(i).type(), reads.get(i).join());
    }
    return states;
  }

  private static CompletableFuture<SourceState> inThread(Supplier<SourceState> work) {
    return CompletableFuture.supplyAsync(work, task -> THREADS.newThread(task).start());
  }

  private static SourceState readAroundHangs(
      Source<?> whole, Duration deadline, List<SourceState.Hung> known) {
    var stuck = new ArrayList<>(known);
    while (true) {
      Optional<Source<?>> rest =
          stuck.isEmpty() ? Optional.of(whole) : whole.without(SourceState.Hung.devices(stuck));
      if (rest.isEmpty()) {
        SourceState.Hung last = stuck.removeLast();
        return SourceState.beside(stuck, last);
      }
      SourceState state = read(rest.get(), deadline);
      if (!(state instanceof SourceState.Hung hung)) {
        return SourceState.beside(stuck, state);
      }
      stuck.add(hung);
    }
  }

  private static SourceState read(Source<?> source, Duration deadline) {
    CompletableFuture<SourceState> read = inThread(() -> SourceState.read(source));
    Source.Activity last = null;
    Duration withoutProgress = Duration.ZERO;
    while (true) {
      try {
        return read.get(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        Source.Activity activity = source.activity();
        withoutProgress =
            activity.equals(last) ? withoutProgress.plus(POLL_INTERVAL) : POLL_INTERVAL;
        last = activity;
        Duration allowed = deadline.multipliedBy(activity.patience());
        if (withoutProgress.compareTo(allowed) >= 0) {
          return new SourceState.Hung(activity, allowed);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return new SourceState.Waiting(source.name());
      } catch (ExecutionException e) {
        return new SourceState.Failed(Texts.reason(e));
      }
    }
  }
}
