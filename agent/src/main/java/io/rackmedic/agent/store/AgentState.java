package io.rackmedic.agent.store;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.log.LogState;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the agent must not forget when it restarts.
 *
 * @param epoch the highest epoch of any collector that has welcomed it
 * @param commands the latest that it has begun, oldest first
 * @param gpus what their readings have shown over time, by PCI address
 * @param clockAheadSeconds how far the node's clock was ahead of the collector's when last compared
 * @param tools what stands from earlier readings of the BMC and the cables
 */
public record AgentState(
    int format,
    Baseline baseline,
    @Nullable Hold hold,
    long epoch,
    List<Begun> commands,
    ThisBoot boot,
    @Nullable ScriptResults scripts,
    @Nullable Map<String, GpuTrends.Saved> gpus,
    @Nullable Long clockAheadSeconds,
    @Nullable ToolReadings tools) {
  static final int FORMAT = 1;
  static final AgentState EMPTY =
      new AgentState(
          FORMAT, Baseline.EMPTY, null, 0, List.of(), ThisBoot.of(""), null, null, null, null);

  /** A command that was begun, and whether its result is in the spool. */
  public record Begun(String id, boolean reported) {}

  /** A sign that a person is at work on the node, in its time since boot. */
  public record Intervention(String what, long atUptimeMillis) {}

  /**
   * What means nothing after a reboot.
   *
   * @param running the watched modules and IPoIB interfaces that were there when last seen
   * @param rises of the error counters, by device
   */
  public record ThisBoot(
      String id,
      Set<String> running,
      @Nullable Intervention intervention,
      @Nullable LogState log,
      @Nullable Map<String, CounterRises.Device> rises) {
    static ThisBoot of(String id) {
      return new ThisBoot(id, Set.of(), null, null, null);
    }

    public ThisBoot seeing(Set<String> now, @Nullable Intervention latest) {
      return new ThisBoot(id, now, latest, log, rises);
    }

    public ThisBoot withLog(LogState changed) {
      return new ThisBoot(id, running, intervention, changed, rises);
    }

    public ThisBoot withRises(Map<String, CounterRises.Device> changed) {
      return new ThisBoot(id, running, intervention, log, changed.isEmpty() ? null : changed);
    }

    public Map<String, CounterRises.Device> risesOrEmpty() {
      return requireNonNullElse(rises, Map.of());
    }

    public LogState logOrEmpty() {
      return requireNonNullElse(log, LogState.EMPTY);
    }
  }

  public AgentState withBaseline(Baseline changed) {
    return new AgentState(
        format, changed, hold, epoch, commands, boot, scripts, gpus, clockAheadSeconds, tools);
  }

  public AgentState withHold(@Nullable Hold changed) {
    return new AgentState(
        format, baseline, changed, epoch, commands, boot, scripts, gpus, clockAheadSeconds, tools);
  }

  public AgentState withEpoch(long changed) {
    return new AgentState(
        format, baseline, hold, changed, commands, boot, scripts, gpus, clockAheadSeconds, tools);
  }

  public AgentState withCommands(List<Begun> changed) {
    return new AgentState(
        format, baseline, hold, epoch, changed, boot, scripts, gpus, clockAheadSeconds, tools);
  }

  public AgentState withBoot(ThisBoot changed) {
    return new AgentState(
        format, baseline, hold, epoch, commands, changed, scripts, gpus, clockAheadSeconds, tools);
  }

  public AgentState withScripts(ScriptResults changed) {
    return new AgentState(
        format, baseline, hold, epoch, commands, boot, changed, gpus, clockAheadSeconds, tools);
  }

  public AgentState withGpus(Map<String, GpuTrends.Saved> changed) {
    return new AgentState(
        format,
        baseline,
        hold,
        epoch,
        commands,
        boot,
        scripts,
        changed.isEmpty() ? null : changed,
        clockAheadSeconds,
        tools);
  }

  public AgentState withClockAhead(Duration ahead) {
    Long seconds = ahead.isPositive() ? ahead.toSeconds() : null;
    return new AgentState(
        format, baseline, hold, epoch, commands, boot, scripts, gpus, seconds, tools);
  }

  public AgentState withTools(ToolReadings changed) {
    ToolReadings stored = changed.equals(ToolReadings.NONE) ? null : changed;
    return new AgentState(
        format, baseline, hold, epoch, commands, boot, scripts, gpus, clockAheadSeconds, stored);
  }

  public ToolReadings toolsOrEmpty() {
    return requireNonNullElse(tools, ToolReadings.NONE);
  }

  public Map<String, GpuTrends.Saved> gpusOrEmpty() {
    return requireNonNullElse(gpus, Map.of());
  }

  private AgentState afterReboot(String bootId) {
    var saved = new TreeMap<>(gpusOrEmpty());
    saved.replaceAll((_, past) -> past.afterReboot());
    ThisBoot next = ThisBoot.of(bootId);
    return withBoot(boot.logOrEmpty().afterReboot().map(next::withLog).orElse(next))
        .withGpus(saved);
  }

  public ScriptResults scriptsOrEmpty() {
    return requireNonNullElse(scripts, ScriptResults.NONE);
  }

  /** The best guess at the collector's time that never ends a hold early. */
  public Instant collectorTime(Instant byNodesClock) {
    return byNodesClock.minusSeconds(requireNonNullElse(clockAheadSeconds, 0L));
  }

  /** The hold at that moment by the collector's clock. */
  public Optional<Hold> holdAt(Instant now) {
    return Optional.ofNullable(hold).filter(held -> held.until().isAfter(now));
  }

  /** Reads the text of a state file, as it applies to the given boot. */
  public static AgentState parse(Optional<String> text, String bootId) throws MalformedException {
    AgentState state = text.isEmpty() ? EMPTY : Json.read(text.get(), AgentState.class);
    if (state.format > FORMAT) {
      throw new BadInputException(
          StateFile.NAME
              + " was written by a newer version of Rackmedic. Upgrade this installation.");
    }
    return state.boot.id().equals(bootId) ? state : state.afterReboot(bootId);
  }

  public static AgentState empty(String bootId) {
    return EMPTY.withBoot(ThisBoot.of(bootId));
  }
}
