package io.rackmedic.agent.run;

import io.rackmedic.agent.host.ChangeListener;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.Storage;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** An agent on a real host, with its threads. Under new settings another takes its place. */
final class RunningAgent implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(RunningAgent.class.getName());

  private static final Duration REPAIR_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration LOOP_TIMEOUT = Duration.ofSeconds(2);

  // Neither queue can grow far: each source and the one repair have at most one task in flight.
  private final ScheduledExecutorService loop =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("agent"), new ThreadPoolExecutor.DiscardPolicy());
  private final ExecutorService workers = Executors.newCachedThreadPool(Daemons.named("source"));
  private final Agent agent;
  private final Future<?> ticks;
  private final Future<?> logFollower;
  private volatile boolean closed;

  /** The agent's loop is a thread of its own, not an event loop, because it waits for the disk. */
  RunningAgent(AgentConfig config, Host host, Storage storage, List<Transport> collectors) {
    agent =
        new Agent(
            config,
            new AgentEnvironment(
                host,
                storage,
                collectors,
                Clock.SYSTEM,
                new SplittableRandom(),
                task -> loop.execute(guarded(task)),
                workers));
    ticks =
        loop.scheduleWithFixedDelay(
            guarded(agent::tick), 0, Poller.TICK.toMillis(), TimeUnit.MILLISECONDS);
    logFollower = workers.submit(guarded(this::followKernelLog));
  }

  ChangeListener changeListener() {
    return agent.changeListener();
  }

  boolean isBusy() {
    return agent.isBusy();
  }

  void note(Reload reload) {
    loop.execute(guarded(() -> agent.noteReload(reload)));
  }

  /**
   * False if a repair or a test has just begun. Otherwise nothing of this agent runs afterwards.
   */
  boolean retire() {
    BooleanSupplier ifIdle =
        () -> {
          if (!agent.isBusy()) {
            closed = true;
            agent.close();
          }
          return closed;
        };
    if (!CompletableFuture.supplyAsync(ifIdle::getAsBoolean, loop).join()) {
      return false;
    }
    ticks.cancel(false);
    logFollower.cancel(true);
    workers.shutdown();
    loop.shutdown();
    return true;
  }

  private void followKernelLog() {
    try {
      agent.followKernelLog();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      agent.closeKernelLog();
    }
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        if (!closed) {
          task.run();
        }
      } catch (RuntimeException e) {
        LOG.log(Level.SEVERE, "Internal error; the agent carries on", e);
      }
    };
  }

  /**
   * A repair gets time to finish. One that is still cut short is undone and reported at the next
   * start.
   */
  @Override
  public void close() {
    await(() -> !agent.isDisrupting(), REPAIR_TIMEOUT);
    onLoop(() -> {
      agent.announceLeaving();
      return true;
    });
    await(() -> onLoop(() -> !agent.hasEventsInFlight()), LOOP_TIMEOUT);
    onLoop(() -> {
      agent.close();
      return true;
    });
  }

  private boolean onLoop(Supplier<Boolean> task) {
    return CompletableFuture.supplyAsync(task, loop)
        .completeOnTimeout(true, LOOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  private static void await(BooleanSupplier done, Duration timeout) {
    long until = System.nanoTime() + timeout.toNanos();
    try {
      while (!done.getAsBoolean() && System.nanoTime() - until < 0) {
        Thread.sleep(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
