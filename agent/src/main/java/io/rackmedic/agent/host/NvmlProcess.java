package io.rackmedic.agent.host;

import io.rackmedic.agent.host.NvmlRequest.Message;
import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The agent's end of one {@link NvmlServer} process. Any thread may ask. */
final class NvmlProcess {
  private static final long EVENTS = 0;
  private static final long SLOW_MILLIS = 400;
  private static final ObjectInputFilter OWN_RECORDS =
      ObjectInputFilter.Config.createFilter(
          "maxarray=1000;io.rackmedic.agent.host.*;java.lang.*;java.util.*;!*");

  private final Process process;
  private final ObjectOutputStream requests;
  private final Map<Long, CompletableFuture<Serializable>> unanswered = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong(EVENTS);
  private volatile boolean ended;

  NvmlProcess(RootedPaths paths, String library, Runnable onEvent) throws IOException {
    var builder =
        new ProcessBuilder(OwnJava.command(paths, List.of(NvmlServer.class.getName(), library)))
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeAll(OwnJava.OPTION_VARIABLES);
    process = builder.start();
    requests = new ObjectOutputStream(process.getOutputStream());
    Daemons.named("nvml").newThread(() -> takeAnswers(onEvent)).start();
  }

  private void takeAnswers(Runnable onEvent) {
    try (var answers = new ObjectInputStream(process.getInputStream())) {
      answers.setObjectInputFilter(OWN_RECORDS);
      while (answers.readObject() instanceof Message(long id, Serializable body)) {
        CompletableFuture<Serializable> answer = unanswered.remove(id);
        if (answer != null) {
          answer.complete(body);
        } else if (id == EVENTS) {
          onEvent.run();
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      // It has crashed or was killed, and kill() tells whoever is waiting.
    } finally {
      kill();
    }
  }

  /**
   * Waits for the answer until the process ends. The deadline is the poller's.
   *
   * @param whileSlow is told which NVML function has not returned
   */
  <T> T ask(NvmlRequest request, Class<T> type, Consumer<String> whileSlow) throws IOException {
    long id = ids.incrementAndGet();
    var answer = new CompletableFuture<Serializable>();
    unanswered.put(id, answer);
    try {
      send(new Message(id, request));
      while (true) {
        try {
          return type.cast(answer.get(SLOW_MILLIS, TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
          if (!(request instanceof NvmlRequest.Where)) {
            whileSlow.accept(ask(new NvmlRequest.Where(id), String.class, whileSlow));
          }
        }
      }
    } catch (ExecutionException e) {
      throw new IOException("the NVML process has ended", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the agent stopped waiting", e);
    } finally {
      unanswered.remove(id);
    }
  }

  void followEvents(List<String> gpus) throws IOException {
    send(new Message(EVENTS, new NvmlRequest.Follow(gpus)));
  }

  private synchronized void send(Message message) throws IOException {
    if (ended) {
      throw new IOException("the NVML process has ended");
    }
    requests.reset();
    requests.writeObject(message);
    requests.flush();
  }

  boolean hasEnded() {
    return ended;
  }

  /** Every request fails at once, even if the process lingers. */
  void kill() {
    ended = true;
    process.destroyForcibly();
    unanswered.values().forEach(answer -> answer.completeExceptionally(new IOException()));
  }

  /** False if it is stuck in the kernel, where it keeps the GPUs open even after a kill. */
  boolean awaitExit(Duration atMost) {
    try {
      return process.waitFor(atMost);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
