package io.rackmedic.collector.run;

import io.rackmedic.collector.api.StandbyRoutes;
import io.rackmedic.collector.store.Election;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.Lease;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Secrets;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Leads while this collector has the lease on a shared database, and stands by while it has not.
 */
final class LeaderElection implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(LeaderElection.class.getName());
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);
  private static final Duration RENEW_EVERY = Duration.ofSeconds(1);
  private static final Duration TOKENS_EVERY = Duration.ofSeconds(10);

  private final Closers closers = new Closers();
  private final CollectorResources resources;
  private final Ports ports;
  private final Election election;
  private final HistoryReader archive;
  private final StandbyRoutes standby;
  private volatile Function<String, Optional<StoredToken>> tokens = _ -> Optional.empty();
  private volatile @Nullable Lease lease;
  private volatile boolean storeWorks = true;
  private @Nullable LeaderRuntime runtime;
  private @Nullable Duration tokensReadAt;
  private Duration restUntil;
  private boolean resetAdminToken;
  private int connectedWhileHeld;
  private String lastNews = "";

  /** The name is for the other collectors to show. */
  LeaderElection(CollectorResources resources, Ports ports, String name) {
    this.resources = resources;
    this.ports = ports;
    this.resetAdminToken = resources.config().resetAdminToken();
    this.restUntil = resources.clock().monotonic();
    election = new Election(resources.database(), name, resources.clock());
    archive = new HistoryReader(resources.database());
    closers.add(election::close);
    closers.add(archive::close);
    var meters = resources.newMeters();
    meters.showLeading(false);
    meters.watchStore(() -> storeWorks);
    standby =
        new StandbyRoutes(
            this::identify,
            meters,
            election::leader,
            resources.page(),
            resources.config().metrics());
  }

  /** A first leadership that cannot begin is an error of the start. */
  void start() throws IOException {
    ports.standBy(standby, this::identify);
    // Apart, because loading a large fleet takes longer than a lease lasts.
    closers.worker("lease").repeat(RENEW_EVERY, this::renew);
    closers.add(() -> stepDown("it is stopping"));
    stand();
    if (resetAdminToken) {
      throw new BadInputException(
          "Only a leader can reset the admin token. Stop every other collector, cleanly, and try"
              + " again.");
    }
    closers.worker("election").repeat(LOOK_EVERY, this::look);
  }

  private Optional<StoredToken> identify(String secret) {
    return tokens.apply(secret);
  }

  private void renew() {
    try {
      Optional.ofNullable(lease).ifPresent(Lease::renew);
    } catch (StoreException e) {
      // The journal and the scheduler each ask the lease themselves.
    }
  }

  private void look() {
    Lease held = lease;
    if (held != null && held.isLost()) {
      stepDown("another collector has taken over");
    } else if (runtime != null && runtime.shouldFollowClock()) {
      stepDown("it starts again, by the system clock");
    } else if (held != null && runtime != null) {
      int connected = runtime.agentConnections().connected();
      // With the database away for all, the agents stay, and their metrics are worth serving.
      if (held.isHeld()) {
        connectedWhileHeld = connected;
      } else if (connected == 0 || 2 * connected < connectedWhileHeld) {
        stepDown("its lease has run out, and most agents have left");
      }
    } else if (held == null && resources.clock().monotonic().compareTo(restUntil) >= 0) {
      try {
        stand();
        storeWorks = true;
      } catch (IOException | RuntimeException e) {
        storeWorks = !(e instanceof StoreException);
        tell(Level.WARNING, "Standing by, and unable to take over: " + Texts.reason(e));
      }
    }
  }

  private void stand() throws IOException {
    Optional<Lease> won = election.stand();
    if (won.isPresent()) {
      lead(won.get());
      return;
    }
    election
        .leader()
        .ifPresent(leader -> tell(Level.INFO, "Standing by: " + leader + " has the lease"));
    Duration now = resources.clock().monotonic();
    if (tokensReadAt == null || now.minus(tokensReadAt).compareTo(TOKENS_EVERY) >= 0) {
      Map<String, StoredToken> byHash =
          archive.tokens().stream().collect(Collectors.toMap(StoredToken::hash, token -> token));
      tokens = secret -> Optional.ofNullable(byHash.get(Secrets.hash(secret)));
      // The first leader may not have made any yet.
      tokensReadAt = byHash.isEmpty() ? null : now;
    }
  }

  private void lead(Lease won) throws IOException {
    lease = won;
    try {
      // It may have been emptied since this collector started.
      StoreChoice store = resources.config().store();
      var _ = new StoreCheck(store).requireNotEmptied(resources.database(), store.toString());
      runtime = new LeaderRuntime(resources, won, resetAdminToken);
      StoreCheck.markInstalled(resources.data());
    } catch (IOException | RuntimeException e) {
      stepDown("it cannot begin");
      throw e;
    }
    resetAdminToken = false;
    ports.lead(runtime);
    tell(Level.INFO, "Leading, in epoch " + won.epoch());
  }

  private void stepDown(String why) {
    if (runtime != null) {
      tell(Level.INFO, "No longer leading: " + why);
      tokens = runtime.tokens()::identify;
      ports.standBy(standby, this::identify);
      runtime.close();
      runtime = null;
    }
    Optional.ofNullable(lease).ifPresent(Lease::release);
    lease = null;
    // So that one that cannot lead gives the others their turn.
    restUntil = resources.clock().monotonic().plus(RENEW_EVERY);
  }

  private void tell(Level level, String news) {
    if (!news.equals(lastNews)) {
      LOG.log(level, news);
    }
    lastNews = news;
  }

  @Override
  public void close() {
    closers.close();
  }
}
