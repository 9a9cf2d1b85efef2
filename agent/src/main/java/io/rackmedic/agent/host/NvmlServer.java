package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.NvmlRequest.Message;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * The process in which NVML runs. Each request has a thread, so a call that is stuck on one GPU
 * leaves the others to be read. It ends when its standard input does.
 */
public final class NvmlServer {
  /** As in {@code /proc/PID/comm}. */
  public static final String PROCESS_NAME = "rackmedic-nvml";

  /** A faulty program can cause thousands of Xids a second. */
  private static final Duration BETWEEN_EVENTS = Duration.ofSeconds(2);

  private final NvmlLibrary library;
  private final ObjectOutputStream answers;
  private final Map<Long, Thread> working = new ConcurrentHashMap<>();

  private NvmlServer(NvmlLibrary library, ObjectOutputStream answers) {
    this.library = library;
    this.answers = answers;
  }

  /** The host's root, and the library's file. */
  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler((_, _) -> exit());
    takeName();
    // The agent has at most one request out for each GPU that is stuck, and three more.
    Executor threads = Executors.newCachedThreadPool();
    try (var answers =
            new ObjectOutputStream(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        var requests = new ObjectInputStream(System.in)) {
      var server = new NvmlServer(new NvmlLibrary(Optional.of(args[1])), answers);
      while (requests.readObject() instanceof Message(long id, NvmlRequest request)) {
        threads.execute(() -> server.serve(id, request));
      }
    } catch (IOException | ClassNotFoundException e) {
      // The agent has gone.
    }
    exit();
  }

  /** The kernel closes the GPUs, which nvmlShutdown might not manage. */
  private static void exit() {
    Runtime.getRuntime().halt(0);
  }

  /** By this name, whoever looks for jobs on the GPUs knows it for a monitor. */
  private static void takeName() {
    try {
      Files.writeString(Path.of("/proc/self/comm"), PROCESS_NAME);
    } catch (IOException e) {
      // It is open only for moments while no job runs.
    }
  }

  private void serve(long id, NvmlRequest request) {
    working.put(id, Thread.currentThread());
    switch (request) {
      case NvmlRequest.Open() -> answer(id, library.open());
      case NvmlRequest.ListGpus(int count) ->
          answer(id, new NvmlRequest.Addresses(library.addresses(count)));
      case NvmlRequest.Read(String pci) -> answer(id, library.read(pci));
      case NvmlRequest.ReadUsage(String pci, boolean onlyActivity) ->
          answer(id, library.readUsage(pci, onlyActivity));
      case NvmlRequest.Follow(List<String> gpus) ->
          library.followEvents(
              gpus,
              () -> {
                answer(id, "");
                LockSupport.parkNanos(BETWEEN_EVENTS.toNanos());
              });
      case NvmlRequest.Where(long other) -> {
        Thread thread = working.get(other);
        answer(id, thread == null ? "" : requireNonNullElse(library.callOf(thread), ""));
      }
      case NvmlRequest.Close() -> {
        library.close();
        answer(id, "");
      }
    }
    working.remove(id);
  }

  private synchronized void answer(long id, Serializable body) {
    try {
      answers.reset();
      answers.writeObject(new Message(id, body));
      answers.flush();
    } catch (IOException e) {
      exit();
    }
  }
}
