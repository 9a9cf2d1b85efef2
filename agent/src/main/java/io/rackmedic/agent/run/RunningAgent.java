package io.rackmedic.agent.run;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.sense.Poller;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.Daemons;
import io.rackmedic.runtime.process.Storage;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** An agent on a real host, with its threads. */
public final class RunningAgent implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(RunningAgent.class.getName());

  private static final Duration REPAIR_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration LOOP_TIMEOUT = Duration.ofSeconds(2);

  // Neither queue can grow far: each source and the one repair have at most one task in flight.
  private final ScheduledExecutorService loop =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("agent"));
  private final ExecutorService workers = Executors.newCachedThreadPool(Daemons.named("source"));
  private final Agent agent;

  /** The agent's loop is a thread of its own, not an event loop, because it waits for the disk. */
  public RunningAgent(AgentConfig config, Host host, Storage storage, List<Transport> collectors) {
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
    var _ =
        loop.scheduleWithFixedDelay(
            guarded(agent::tick), 0, Poller.TICK.toMillis(), TimeUnit.MILLISECONDS);
    workers.execute(guarded(this::followKernelLog));
    agent.followChanges();
  }

  private void followKernelLog() {
    try {
      agent.followKernelLog();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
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
