package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.access.SiteCertificate;
import io.rackmedic.collector.access.Validity;
import io.rackmedic.collector.api.PageRoutes;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.store.Setup;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.process.UnavailableException;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A running collector. */
public final class Collector implements AutoCloseable {
  private final Closers closers = new Closers();
  private final Ports ports;
  private final LiveSettings live;
  private final Address address;
  private final Address agentAddress;

  /**
   * Starts a collector, and returns once it leads or stands by.
   *
   * @param listener hears of each history entry once it is stored; it must not block
   */
  public Collector(CollectorConfig config, Clock clock, Consumer<HistoryEntry> listener) {
    this(config, null, clock, listener);
  }

  /** The settings from which a collector's configuration was made, and how to read them again. */
  public record Origin(Settings first, Supplier<Settings> again) {}

  /** The same, for one that can reload its settings. */
  public Collector(
      CollectorConfig config,
      @Nullable Origin origin,
      Clock clock,
      Consumer<HistoryEntry> listener) {
    live = new LiveSettings(config, origin, clock);
    StoreChoice store = config.store();
    SiteCertificate webCertificate = load(config.access().web(), clock);
    SiteCertificate agentCertificate = load(config.access().agents(), clock);
    try {
      DataFolder data = DataFolder.open(store.data());
      closers.add(data::close);
      DataSource database = store.open();
      Authority authority = store.authority(data, database, clock.now());
      var certificates = new HashMap<String, Supplier<Validity>>();
      certificates.put(
          "agents", agentCertificate == null ? authority::validity : agentCertificate::validity);
      if (webCertificate != null) {
        certificates.put("web", webCertificate::validity);
      }
      var resources =
          new CollectorResources(
              config,
              live,
              data,
              database,
              authority,
              certificates,
              new BackgroundCheck(),
              new PageRoutes(closers.worker("page")),
              clock,
              listener);
      ports = new Ports(config.silence());
      closers.add(ports::close);

      address = ports.openForWeb(config.listen(), webCertificate);
      if (store.postgres() == null) {
        closers.add(new SoleLeader(resources, ports)::close);
        StoreCheck.markInstalled(data);
        if (BackgroundCheck.isNeededFor(store.sqliteFile())) {
          resources.backgroundCheck().start(store.sqliteFile());
        }
      } else {
        var election =
            new LeaderElection(resources, ports, hostName() + " (port " + address.port() + ")");
        closers.add(election::close);
        election.start();
        if (Setup.of(database) == Setup.COMPLETE) {
          StoreCheck.markInstalled(data);
        }
      }
      // Last, or a whole fleet would shake hands only to be told to come back.
      agentAddress =
          ports.openForAgents(
              config.agentListen(),
              agentCertificate,
              () -> authority.issueServerIdentity(clock.now()));
    } catch (IOException | StoreException e) {
      close();
      throw new UnavailableException(
          "Cannot use "
              + (e instanceof StoreException ? store : "the data folder " + store.data())
              + ": "
              + Texts.reason(e)
              + ".",
          e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static @Nullable SiteCertificate load(
      SiteCertificate.@Nullable Source source, Clock clock) {
    return source == null ? null : new SiteCertificate(source, clock);
  }

  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "a collector";
    }
  }

  public Address address() {
    return address;
  }

  public Address agentAddress() {
    return agentAddress;
  }

  public Set<String> routes() {
    return ports.routes();
  }

  /** For the demo, which has no operator. */
  public void startTest(TestRequest request) {
    ports.runtime().startTest(request, "demo");
  }

  public void startRollout(RolloutRequest request) {
    ports.runtime().startRollout(request, "demo");
  }

  /** Blocks. */
  public Reload reload(String author) {
    return live.reload(author);
  }

  public FleetView fleetView() {
    return ports.runtime().fleetView();
  }

  @Override
  public void close() {
    closers.close();
  }
}
