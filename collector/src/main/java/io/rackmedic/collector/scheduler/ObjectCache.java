package io.rackmedic.collector.scheduler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Follows all objects of a kind, and keeps only a summary of each: a large cluster's would not fit
 * in memory.
 */
final class ObjectCache<R extends HasMetadata, S>
    implements ResourceEventHandler<R>, AutoCloseable {
  private final Map<String, S> summaries = new ConcurrentHashMap<>();
  private final Function<R, S> summarise;
  private final SharedIndexInformer<R> informer;

  ObjectCache(
      SharedIndexInformer<R> informer,
      Class<R> type,
      KubernetesClient client,
      Function<R, S> summarise) {
    this.summarise = summarise;
    this.informer =
        informer
            .removeNamespaceIndex()
            .itemStore(
                new ReducedStateItemStore<>(
                    ReducedStateItemStore.NAME_KEY_STATE,
                    type,
                    client.getKubernetesSerialization()))
            .exceptionHandler((_, _) -> true)
            .addEventHandler(this);
    var _ = informer.start();
  }

  /** By namespace and name. Fails unless it is up to date. */
  Map<String, S> all() throws IOException {
    if (!informer.hasSynced() || !informer.isWatching()) {
      throw new IOException(
          "the list of "
              + informer.getApiTypeClass().getSimpleName()
              + "s is not being followed yet; may the collector list and watch them?");
    }
    return Collections.unmodifiableMap(summaries);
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

  @Override
  public void close() {
    informer.close();
  }
}
