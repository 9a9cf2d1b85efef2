package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.runtime.process.Daemons;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** One thread for blocking work, so that event loops never wait. */
public final class SerialWorker implements Executor, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SerialWorker.class.getName());
  private static final int MAX_QUESTIONS = 1000;
  private static final int DEADLINE_SECONDS = 20;

  private final ScheduledExecutorService thread;
  private final Semaphore questions = new Semaphore(MAX_QUESTIONS);
  private final AtomicLong tasksDone = new AtomicLong();

  public SerialWorker(String name) {
    thread = Executors.newSingleThreadScheduledExecutor(Daemons.named(name));
  }

  /** For callers that bound themselves, as a connection does by having one task in the queue. */
  @Override
  public void execute(Runnable task) {
    try {
      thread.execute(guarded(task));
    } catch (RejectedExecutionException e) {
      // The collector is stopping.
    }
  }

  public void repeat(Duration period, Runnable task) {
    var _ =
        thread.scheduleWithFixedDelay(
            guarded(task), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Answers on the caller's Vert.x context. Fails if too many are waiting, or at a deadline. */
  public <T> Future<T> ask(Supplier<T> question) {
    if (thread.isShutdown() || !questions.tryAcquire()) {
      return Future.failedFuture(new RejectedExecutionException("too much is waiting"));
    }
    // One whose deadline has passed in the queue is not asked, but still gives back its place.
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(
            question,
            task ->
                thread.execute(
                    guarded(() -> {
                      questions.release();
                      task.run();
                    })));
    return Future.fromCompletionStage(
            answer.orTimeout(DEADLINE_SECONDS, TimeUnit.SECONDS),
            requireNonNull(Vertx.currentContext()))
        .recover(error ->
            Future.failedFuture(
                error instanceof CompletionException
                    ? requireNonNullElse(error.getCause(), error)
                    : error));
  }

  /** Any thread may ask. */
  public long tasksDone() {
    return tasksDone.get();
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException e) {
        LOG.log(Level.SEVERE, "Internal error; the collector carries on", e);
      }
      tasksDone.incrementAndGet();
    };
  }

  /** Finishes what is queued. */
  @Override
  public void close() {
    thread.shutdown();
    try {
      var _ = thread.awaitTermination(DEADLINE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
