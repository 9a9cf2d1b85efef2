package io.rackmedic.runtime.process;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

/** Threads that never keep the process alive, and the wait of a command that runs until stopped. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String name) {
    return Thread.ofPlatform().daemon().name(name + "-", 1).factory();
  }

  /** Blocks until the process is told to stop, and closes the service as it does. */
  public static int serveUntilStopped(Runnable close) throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(close, "shutdown"));
    new CountDownLatch(1).await();
    return 0;
  }
}
