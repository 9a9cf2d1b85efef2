package io.rackmedic.agent.sense;

import io.rackmedic.cli.process.Daemons;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Reads every source once, side by side, for a command that has no loop. */
public final class SingleLook {
  private SingleLook() {}

  public static Map<Class<?>, SourceState> take(
      List<Source<?>> sources, Duration deadline, Clock clock) {
    Duration start = clock.monotonic();
    ThreadFactory threads = Daemons.named("source");
    List<CompletableFuture<SourceState>> reads =
        sources.stream()
            .map(source ->
                CompletableFuture.supplyAsync(
                    () -> SourceState.read(source), task -> threads.newThread(task).start()))
            .toList();
    var states = new LinkedHashMap<Class<?>, SourceState>();
    for (int i = 0; i < sources.size(); i++) {
      states.put(
          sources.get(i).type(), await(sources.get(i), reads.get(i), deadline, start, clock));
    }
    return states;
  }

  private static SourceState await(
      Source<?> source,
      CompletableFuture<SourceState> read,
      Duration deadline,
      Duration start,
      Clock clock) {
    while (true) {
      try {
        return read.get(100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        Source.Activity activity = source.activity();
        Duration allowed = deadline.multipliedBy(activity.patience());
        if (clock.monotonic().minus(start).compareTo(allowed) >= 0) {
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
