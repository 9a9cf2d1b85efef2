package io.rackmedic.agent.host;

import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real process, with the start and the end of its output. */
final class ChildProcess implements Running {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(10);
  private static final Set<ChildProcess> KILLED_ON_EXIT = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> KILLED_ON_EXIT.forEach(ChildProcess::end), "end-tests"));
  }

  private final Launch launch;
  private final Process process;
  private final Runnable cleanUp;
  private final long startedAt = System.nanoTime();
  private final OutputExcerpt output;
  private final OutputExcerpt errors;

  ChildProcess(Launch launch, Process process, Runnable cleanUp) {
    this.launch = launch;
    this.process = process;
    this.cleanUp = cleanUp;
    boolean apart = launch.confinement() != null;
    output = new OutputExcerpt(process.getInputStream(), apart ? 2800 : 1500, apart ? 200 : 2400);
    errors = new OutputExcerpt(process.getErrorStream(), 200, 700);
    if (launch.killOnExit()) {
      KILLED_ON_EXIT.add(this);
    }
  }

  @Override
  public Step await(BooleanSupplier cancelRequested) {
    try {
      String cut = waitOrSayWhyNot(cancelRequested);
      if (cut != null || launch.killOnExit()) {
        List<ProcessHandle> all =
            Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
        end();
        // Its device files stay open until it has really gone.
        for (long until = System.nanoTime() + EXIT_TIMEOUT.toNanos();
            all.stream().anyMatch(ChildProcess::holdsOn) && System.nanoTime() - until < 0; ) {
          Thread.sleep(POLL_INTERVAL);
        }
      }
      String stderr = errors.text();
      String text =
          output.text() + (stderr.isEmpty() ? "" : "\n" + Launch.ERRORS_FOLLOW + "\n" + stderr);
      return cut == null
          ? new Step(launch.shown(), process.exitValue(), text.strip())
          : new Step(launch.shown(), null, (cut + "\n" + text).strip());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Step(launch.shown(), null, "the agent stopped waiting");
    }
  }

  private @Nullable String waitOrSayWhyNot(BooleanSupplier cancelRequested)
      throws InterruptedException {
    while (!process.waitFor(POLL_INTERVAL)) {
      if (cancelRequested.getAsBoolean()) {
        return "stopped";
      }
      if (System.nanoTime() - startedAt > launch.deadline().toNanos()) {
        return "killed after " + Durations.format(launch.deadline());
      }
    }
    return null;
  }

  /** A zombie has closed everything, and may never be reaped in a container. */
  static boolean holdsOn(ProcessHandle process) {
    try {
      return !ProcessStat.read(Long.toString(process.pid())).isZombie();
    } catch (IOException e) {
      return false;
    }
  }

  private void end() {
    List<ProcessHandle> children = process.descendants().toList();
    process.toHandle().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    if (KILLED_ON_EXIT.remove(this)) {
      cleanUp.run();
    }
  }
}
