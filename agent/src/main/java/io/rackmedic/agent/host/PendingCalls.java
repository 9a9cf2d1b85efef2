package io.rackmedic.agent.host;

import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Makes calls that may never return, each on a thread of its own, and one at a time for a key. */
final class PendingCalls<K, V> {
  private static final int MAX_IN_FLIGHT = 256;

  private final Executor threads = Executors.newCachedThreadPool(Daemons.named("call"));
  private final Map<K, CompletableFuture<V>> calls = new HashMap<>();
  private final Function<K, V> call;

  PendingCalls(Function<K, V> call) {
    this.call = call;
  }

  /**
   * The answers that are there within the time. A call from an earlier turn is neither made again
   * nor waited for, and its answer is given once it has come.
   */
  synchronized Map<K, V> ask(Collection<K> keys, Duration patience) throws IOException {
    calls.entrySet().removeIf(old -> old.getValue().isDone() && !keys.contains(old.getKey()));
    List<K> fresh = keys.stream().distinct().filter(key -> !calls.containsKey(key)).toList();
    if (calls.size() + fresh.size() > MAX_IN_FLIGHT) {
      throw new IOException("too many calls have not returned");
    }
    fresh.forEach(
        key -> calls.put(key, CompletableFuture.supplyAsync(() -> call.apply(key), threads)));
    CompletableFuture.allOf(fresh.stream().map(calls::get).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(_ -> null)
        .join();
    var answers = new HashMap<K, V>();
    for (K key : keys) {
      CompletableFuture<V> made = calls.get(key);
      if (made != null && made.isDone()) {
        calls.keySet().remove(key);
        answers.put(key, made.join());
      }
    }
    return answers;
  }
}
