package io.rackmedic.agent.local;

import io.rackmedic.agent.bmc.BmcReader;
import io.rackmedic.agent.bmc.BmcReading;
import io.rackmedic.agent.cable.CableReader;
import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.store.ToolReadings;
import io.rackmedic.agent.tool.ToolReader;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs the outside programs once, side by side, for a command that has no loop. */
final class OneShotTools {
  /** For a run of mlxlink that had begun, or a program that does not die when it is killed. */
  private static final Duration OVERRUN = Duration.ofSeconds(10);

  private OneShotTools() {}

  /** What cannot be read within the deadline stays as the agent remembers it. */
  static ToolReadings take(
      AgentConfig config, Host host, Clock clock, Snapshot snapshot, ToolReadings earlier) {
    Duration until = clock.monotonic().plus(config.deadline());
    var conditions = new ToolReader.Conditions(false, () -> clock.monotonic().compareTo(until) > 0);
    Duration longest = config.deadline().plus(OVERRUN);
    CompletableFuture<BmcReading> bmc =
        start(
            Optional.ofNullable(config.tools().bmc())
                .map(interval -> new BmcReader(host, clock, interval, false)),
            earlier.bmc(),
            conditions,
            longest);
    CompletableFuture<CableReadings> cables =
        start(
            Optional.ofNullable(config.tools().cables())
                .map(interval ->
                    new CableReader(
                        host,
                        new Boot(host.files(), clock),
                        interval,
                        () -> CableReader.portsInUse(snapshot),
                        () -> snapshot.sinceBoot().compareTo(config.rules().grace()) < 0)),
            earlier.cables(),
            conditions,
            longest);
    return new ToolReadings(bmc.join(), cables.join());
  }

  private static <R> CompletableFuture<R> start(
      Optional<ToolReader<R>> reader,
      R earlier,
      ToolReader.Conditions conditions,
      Duration longest) {
    return reader
        .map(it ->
            CompletableFuture.supplyAsync(
                    () -> it.read(earlier, conditions),
                    task -> Daemons.named("tool").newThread(task).start())
                .completeOnTimeout(earlier, longest.toMillis(), TimeUnit.MILLISECONDS))
        .orElseGet(() -> CompletableFuture.completedFuture(earlier));
  }
}
