package io.rackmedic.agent.run;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.ChangeListener;
import io.rackmedic.agent.log.LogReading;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.sense.Poller;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Has the poller read at once what the host announces. Any thread may call it. */
final class HostEvents implements ChangeListener {
  private final Poller poller;
  private final Executor loop;
  private final Set<Object> queued = ConcurrentHashMap.newKeySet();

  HostEvents(Poller poller, Executor loop) {
    this.poller = poller;
    this.loop = loop;
  }

  @Override
  public void following(Set<Change> changes, boolean followed) {
    loop.execute(() -> poller.following(changes, followed));
  }

  @Override
  public void changed(Change change) {
    queueOnce(change, () -> poller.changed(change));
  }

  void kernelLogGrew() {
    queueOnce(LogReading.class, () -> poller.readNow(LogReading.class));
  }

  void nvmlEvent() {
    queueOnce(NvmlReading.class, () -> poller.readNow(NvmlReading.class));
  }

  /** A storm of events must not fill the loop's queue. */
  private void queueOnce(Object subject, Runnable read) {
    if (queued.add(subject)) {
      loop.execute(() -> {
        queued.remove(subject);
        read.run();
      });
    }
  }
}
