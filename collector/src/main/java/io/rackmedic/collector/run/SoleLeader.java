package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.api.StandbyRoutes;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Leads on a database that no other collector can use. */
final class SoleLeader implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SoleLeader.class.getName());

  private final Closers closers = new Closers();
  private final CollectorResources resources;
  private final Ports ports;
  private volatile @Nullable LeaderRuntime runtime;

  SoleLeader(CollectorResources resources, Ports ports) throws IOException {
    this.resources = resources;
    this.ports = ports;
    lead(resources.config().resetAdminToken());
    closers.add(() -> Optional.ofNullable(runtime).ifPresent(LeaderRuntime::close));
    closers.worker("leader").repeat(Duration.ofSeconds(5), this::look);
  }

  private void lead(boolean resetAdminToken) throws IOException {
    var begun = new LeaderRuntime(resources, null, resetAdminToken);
    runtime = begun;
    ports.lead(begun);
  }

  private void look() {
    LeaderRuntime current = runtime;
    if (current != null && current.shouldFollowClock()) {
      LOG.info("Starting again, by the system clock");
      standBy(current.tokens());
      runtime = null;
      current.close();
    }
    try {
      if (runtime == null) {
        lead(false);
      }
    } catch (IOException | StoreException e) {
      LOG.warning("Cannot start again: " + Texts.reason(e));
    }
  }

  /** So that nothing stale is served, should the start fail. */
  private void standBy(Tokens tokens) {
    var meters = new Meters();
    meters.watchStore(() -> false);
    ports.standBy(
        new StandbyRoutes(
            tokens::identify,
            meters,
            Optional::empty,
            resources.page(),
            resources.config().metrics()),
        tokens::identify);
  }

  @Override
  public void close() {
    closers.close();
  }
}
