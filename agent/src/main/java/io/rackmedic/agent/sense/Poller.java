package io.rackmedic.agent.sense;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Reads each source at its own cadence on worker threads, so that one that hangs costs only its own
 * readings. All methods run on the agent's loop.
 */
public final class Poller {
  public static final Duration TICK = Duration.ofSeconds(1);
  private static final int MEDIUM_TICKS = 5;

  private final List<Slot> slots;
  private final Executor loop;
  private final Executor workers;
  private final Duration deadline;
  private final long telemetryTicks;
  private final Runnable onChange;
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

  /** Reads every source now, or as soon as its call in flight returns. */
  public void readAll() {
    slots.forEach(Slot::readAgain);
  }

  /** Reads every source, and calls back once no reading that judges a repair is older than this. */
  public void refresh(Runnable then) {
    onFresh = then;
    readAll();
  }

  public Map<Class<?>, SourceState> states() {
    var states = new LinkedHashMap<Class<?>, SourceState>();
    slots.forEach(slot -> states.put(slot.source.type(), slot.state));
    return states;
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

  private final class Slot {
    private final Source<?> source;
    private SourceState state;
    private boolean inFlight;
    private boolean readWanted;
    private boolean stale;
    private long ticksSinceStart = Integer.MAX_VALUE;

    Slot(Source<?> source) {
      this.source = source;
      this.state = new SourceState.Waiting(source.name());
    }

    void tick() {
      ticksSinceStart++;
      if (inFlight) {
        Source.Activity activity = source.activity();
        Duration allowed = deadline.multipliedBy(activity.patience());
        if (ticksSinceStart >= allowed.dividedBy(TICK) && !(state instanceof SourceState.Hung)) {
          become(new SourceState.Hung(activity, allowed));
        }
      } else if (ticksSinceStart
          >= switch (source.cadence()) {
            case FAST -> 1;
            case MEDIUM -> MEDIUM_TICKS;
            case TELEMETRY -> telemetryTicks;
          }) {
        start();
      }
    }

    void readAgain() {
      stale = true;
      readWanted = inFlight;
      if (!inFlight) {
        start();
      }
    }

    boolean holdsUpRefresh() {
      return stale
          && source.cadence() != Source.Cadence.TELEMETRY
          && !(state instanceof SourceState.Hung);
    }

    private void start() {
      inFlight = true;
      ticksSinceStart = 0;
      workers.execute(() -> {
        SourceState result = SourceState.read(source);
        loop.execute(() -> finish(result));
      });
    }

    private void finish(SourceState result) {
      inFlight = false;
      stale = readWanted;
      become(result);
      if (readWanted) {
        readWanted = false;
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
