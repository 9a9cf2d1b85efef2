package io.rackmedic.collector.run;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.notice.Receiver;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The collector's settings that can change while it runs. Any thread may use it. */
final class LiveSettings {
  private static final Logger LOG = Logger.getLogger(LiveSettings.class.getName());

  /** The BMCs' passwords are read once, at the start. */
  private static final Set<String> KEYS =
      Stream.concat(FleetSettings.ALL.stream(), Stream.of(NoticeSettings.RECEIVERS))
          .map(Setting::key)
          .filter(key -> !key.equals(BmcSettings.BMCS.key()))
          .collect(Collectors.toUnmodifiableSet());

  private final @Nullable Supplier<Settings> source;
  private final Clock clock;
  private @Nullable Settings inForce;
  private volatile FleetConfig rules;
  private volatile List<Receiver> receivers;
  private volatile @Nullable Reload last;
  private Consumer<Reload> follower = _ -> {};

  LiveSettings(CollectorConfig config, Collector.@Nullable Origin origin, Clock clock) {
    this.source = origin == null ? null : origin.again();
    this.inForce = origin == null ? null : origin.first();
    this.clock = clock;
    this.rules = config.rules();
    this.receivers = config.receivers();
  }

  FleetConfig rules() {
    return rules;
  }

  List<Receiver> receivers() {
    return receivers;
  }

  Optional<Reload> last() {
    return Optional.ofNullable(last);
  }

  /**
   * In place of any earlier follower.
   *
   * @param catchUp is run now and after each reload, so that it misses none
   */
  synchronized void follow(Runnable catchUp, Consumer<Reload> listener) {
    catchUp.run();
    follower = listener.andThen(_ -> catchUp.run());
  }

  /** Blocks. */
  synchronized Reload reload(String author) {
    Reload result;
    try {
      result = read(author);
    } catch (BadInputException e) {
      result = Reload.refused(clock.now(), author, String.valueOf(e.getMessage()));
    }
    LOG.log(result.isWhole() ? Level.INFO : Level.WARNING, "Reload: " + result.describe());
    last = result;
    follower.accept(result);
    return result;
  }

  private Reload read(String author) {
    if (source == null || inForce == null) {
      throw new BadInputException("This collector was not started from settings.");
    }
    Settings latest = source.get();
    // A file with which the next start would fail is better refused now.
    var _ = CollectorSettings.config(latest, false);
    Settings.Reloaded reloaded = inForce.reloading(latest, KEYS::contains);
    FleetConfig newRules = FleetSettings.rules(reloaded.inForce());
    List<Receiver> newReceivers = reloaded.inForce().get(NoticeSettings.RECEIVERS, List.of());
    var changed = new TreeSet<>(reloaded.changed());
    newRules
        .written()
        .files()
        .forEach((path, text) -> {
          if (!rules.written().files().getOrDefault(path, text).equals(text)) {
            changed.add(path);
          }
        });
    if (!newReceivers.equals(receivers)) {
      changed.add(NoticeSettings.RECEIVERS.key());
    }
    Automation before = rules.policy().site().automation();
    Automation after = newRules.policy().site().automation();
    inForce = reloaded.inForce();
    rules = newRules;
    receivers = newReceivers;
    List<String> shown =
        changed.stream()
            .map(key ->
                key.equals("automation")
                    ? "automation, from " + before.word() + " to " + after.word()
                    : key)
            .toList();
    return new Reload(clock.now(), author, shown, reloaded.needRestart(), null);
  }
}
