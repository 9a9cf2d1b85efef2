package io.rackmedic.collector.scheduler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Follows all objects of a kind, and keeps only a summary of each: a large cluster's would not fit
 * in memory.
 */
final class ObjectCache<R extends HasMetadata, S> implements AutoCloseable {
  private static final Duration FIRST_PATIENCE = Duration.ofMinutes(1);
  private static final Duration LONGEST_PATIENCE = Duration.ofMinutes(16);

  private final Supplier<SharedIndexInformer<R>> informers;
  private final Function<R, S> summarise;
  private final Clock clock;
  private Attempt attempt;
  private Duration patience = FIRST_PATIENCE;
  private Duration waitingSince;
  private boolean closed;

  ObjectCache(
      Supplier<SharedIndexInformer<R>> informers,
      Class<R> type,
      KubernetesClient client,
      Function<R, S> summarise,
      Clock clock) {
    this.summarise = summarise;
    this.clock = clock;
    this.informers =
        () ->
            informers
                .get()
                .removeNamespaceIndex()
                .itemStore(
                    new ReducedStateItemStore<>(
                        ReducedStateItemStore.NAME_KEY_STATE,
                        type,
                        client.getKubernetesSerialization()))
                .exceptionHandler((_, _) -> true);
    attempt = new Attempt();
    waitingSince = clock.monotonic();
  }

  /** By namespace and name. Fails unless it is up to date. */
  synchronized Map<String, S> all() throws IOException {
    Duration now = clock.monotonic();
    if (attempt.informer.hasSynced() && attempt.informer.isWatching()) {
      waitingSince = now;
      patience = FIRST_PATIENCE;
      return Collections.unmodifiableMap(attempt.summaries);
    }
    // An informer can hang for good, with no error. But a large cluster's list is slow, too.
    if (!closed && now.minus(waitingSince).compareTo(patience) > 0) {
      attempt.informer.close();
      attempt = new Attempt();
      waitingSince = now;
      if (patience.compareTo(LONGEST_PATIENCE) < 0) {
        patience = patience.multipliedBy(2);
      }
    }
    throw new IOException(
        "the list of "
            + attempt.informer.getApiTypeClass().getSimpleName()
            + "s is not being followed yet; may the collector list and watch them?");
  }

  @Override
  public synchronized void close() {
    closed = true;
    attempt.informer.close();
  }

  /** One informer, and what it has seen. */
  private final class Attempt implements ResourceEventHandler<R> {
    private final Map<String, S> summaries = new ConcurrentHashMap<>();
    private final SharedIndexInformer<R> informer = informers.get();

    Attempt() {
      var _ = informer.addEventHandler(this).start();
    }

    @Override
    public void onAdd(R object) {
      summaries.put(Cache.metaNamespaceKeyFunc(object), summarise.apply(object));
    }

    @Override
    public void onUpdate(R before, R object) {
      onAdd(object);
    }

    @Override
    public void onDelete(R object, boolean finalStateUnknown) {
      summaries.remove(Cache.metaNamespaceKeyFunc(object));
    }
  }
}
