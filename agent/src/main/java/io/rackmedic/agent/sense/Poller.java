package io.rackmedic.agent.sense;

import io.rackmedic.agent.host.Change;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Reads each source at its own cadence on worker threads, so that one that hangs costs only its own
 * readings. All methods run on the agent's loop.
 */
public final class Poller {
  public static final Duration TICK = Duration.ofSeconds(1);
  private static final int MEDIUM_TICKS = 5;
  private static final int ON_CHANGE_TICKS = 10;

  /** The kernel announces some changes a moment before its files show them. */
  private static final int TICKS_OF_HASTE = 2;

  /** In a storm of changes, the rest wait for the next tick. */
  private static final int CHANGES_PER_TICK = 5;

  private final List<Slot> slots;
  private final Executor loop;
  private final Executor workers;
  private final Duration deadline;
  private final long telemetryTicks;
  private final Runnable onChange;
  private final Set<Change> followed = EnumSet.noneOf(Change.class);
  private @Nullable Runnable onFresh;

  public Poller(
      List<Source<?>> sources,
      Executor loop,
      Executor workers,
      Duration telemetryInterval,
      Duration deadline,
      Runnable onChange) {
    this.slots = sources.stream().map(Slot::new).toList();
    this.loop = loop;
    this.workers = workers;
    this.deadline = deadline;
    this.telemetryTicks = telemetryInterval.dividedBy(TICK);
    this.onChange = onChange;
  }

  /** Deadlines count ticks, not time, so a pause of the whole agent is not blamed on a driver. */
  public void tick() {
    slots.forEach(Slot::tick);
    announceIfFresh();
  }

  /** Takes note that these changes are announced from now on, or are no longer. */
  public void following(Set<Change> changes, boolean announced) {
    if (announced) {
      followed.addAll(changes);
    } else {
      followed.removeAll(changes);
    }
    hasten();
  }

  public void changed(Change change) {
    slots.stream().filter(slot -> slot.whole.changes().contains(change)).forEach(Slot::changed);
  }

  /** For a moment, what is usually read after a change is read each second. */
  public void hasten() {
    slots.stream()
        .filter(slot -> slot.whole.cadence() == Source.Cadence.ON_CHANGE)
        .forEach(slot -> slot.hasteTicks = TICKS_OF_HASTE);
  }

  /** Reads every source now, or as soon as its call in flight returns. */
  public void readAll() {
    slots.forEach(Slot::readAgain);
  }

  public void readNow(Class<?> type) {
    slots.stream().filter(slot -> slot.whole.type().equals(type)).forEach(Slot::readAgain);
  }

  /** Reads every source, and calls back once no reading that judges a repair is older than this. */
  public void refresh(Runnable then) {
    onFresh = then;
    readAll();
  }

  public Map<Class<?>, SourceState> states() {
    var states = new LinkedHashMap<Class<?>, SourceState>();
    slots.forEach(
        slot -> states.put(slot.whole.type(), SourceState.beside(slot.stuck, slot.state)));
    return states;
  }

  /** Whether a source has been asked to read again, and has yet to answer. */
  public boolean isRereading() {
    return slots.stream().anyMatch(slot -> slot.stale && !(slot.state instanceof SourceState.Hung));
  }

  public boolean allAnswered() {
    return slots.stream().noneMatch(slot -> slot.state instanceof SourceState.Waiting);
  }

  private void announceIfFresh() {
    Runnable waiting = onFresh;
    if (waiting != null && slots.stream().noneMatch(Slot::holdsUpRefresh)) {
      onFresh = null;
      waiting.run();
    }
  }

  /** One read in flight. */
  private static final class Call {
    final Source<?> source;
    Source.@Nullable Activity activity;
    long ticksWithoutProgress;
    SourceState.@Nullable Hung leftBehind;

    Call(Source<?> source) {
      this.source = source;
    }
  }

  private final class Slot {
    private final Source<?> whole;
    private final List<SourceState.Hung> stuck = new ArrayList<>();
    private Source<?> source;
    private SourceState state;
    private @Nullable Call inFlight;
    private boolean readWanted;
    private boolean stale;
    private long ticksSinceStart = Integer.MAX_VALUE;
    private int hasteTicks;
    private int changesThisTick;

    Slot(Source<?> whole) {
      this.whole = whole;
      this.source = whole;
      this.state = new SourceState.Waiting(whole.name());
    }

    void tick() {
      ticksSinceStart++;
      changesThisTick = 0;
      if (inFlight != null) {
        watch(inFlight);
      } else if (hasteTicks > 0 || ticksSinceStart >= ticksBetweenReads()) {
        hasteTicks = Math.max(0, hasteTicks - 1);
        start();
      }
    }

    private long ticksBetweenReads() {
      return switch (whole.cadence()) {
        case FAST -> 1;
        case ON_CHANGE -> followed.containsAll(whole.changes()) ? ON_CHANGE_TICKS : 1;
        case MEDIUM -> MEDIUM_TICKS;
        case TELEMETRY -> telemetryTicks;
      };
    }

    void changed() {
      hasteTicks = TICKS_OF_HASTE;
      if (changesThisTick++ < CHANGES_PER_TICK) {
        readAgain();
      }
    }

    /** The deadline is for one call into a driver: a read that is slow but moving has not hung. */
    private void watch(Call call) {
      Source.Activity activity = call.source.activity();
      call.ticksWithoutProgress =
          activity.equals(call.activity) ? call.ticksWithoutProgress + 1 : 1;
      call.activity = activity;
      Duration allowed = deadline.multipliedBy(activity.patience());
      if (call.ticksWithoutProgress < allowed.dividedBy(TICK)
          || state instanceof SourceState.Hung) {
        return;
      }
      var hung = new SourceState.Hung(activity, allowed);
      Optional<Source<?>> rest = whole.without(SourceState.Hung.devices(stuck, hung));
      if (rest.isEmpty()) {
        become(hung);
        return;
      }
      call.leftBehind = hung;
      stuck.add(hung);
      source = rest.get();
      onChange.run();
      start();
    }

    void readAgain() {
      stale = true;
      readWanted = inFlight != null;
      if (inFlight == null) {
        start();
      }
    }

    boolean holdsUpRefresh() {
      return stale
          && whole.cadence() != Source.Cadence.TELEMETRY
          && !(state instanceof SourceState.Hung);
    }

    private void start() {
      var call = new Call(source);
      boolean afresh = stale;
      inFlight = call;
      readWanted = false;
      ticksSinceStart = 0;
      workers.execute(() -> {
        if (afresh) {
          call.source.invalidateCaches();
        }
        SourceState result = SourceState.read(call.source);
        loop.execute(() -> finish(call, result));
      });
    }

    private void finish(Call call, SourceState result) {
      if (call.leftBehind != null) {
        // Its readings are old by now, but its device can be read again.
        stuck.remove(call.leftBehind);
        source =
            stuck.isEmpty() ? whole : whole.without(SourceState.Hung.devices(stuck)).orElseThrow();
        onChange.run();
        return;
      }
      inFlight = null;
      boolean wasAwaited = stale && result.equals(state);
      stale = readWanted;
      become(result);
      if (wasAwaited && !isRereading()) {
        onChange.run();
      }
      if (readWanted) {
        start();
      }
      announceIfFresh();
    }

    private void become(SourceState next) {
      if (!next.equals(state)) {
        state = next;
        onChange.run();
      }
    }
  }
}
