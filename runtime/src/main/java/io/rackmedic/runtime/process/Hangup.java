package io.rackmedic.runtime.process;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** SIGHUP, by which a daemon is told to read its settings again. */
public final class Hangup {
  private Hangup() {}

  /**
   * From now on the signal runs the task, one at a time, and no longer ends the process.
   *
   * <p>The JDK keeps {@code sun.misc.Signal} for this and has nothing in its place. It is reached
   * by name because the compiler's warning about it cannot be suppressed.
   */
  public static void runs(Runnable task) {
    // One more may wait, since the file can change while it is being read.
    var thread =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(1),
            Daemons.named("reload"),
            new ThreadPoolExecutor.DiscardPolicy());
    Runnable queue = () -> thread.execute(task);
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run.bindTo(queue), 0, signal)));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this Java runtime cannot handle SIGHUP", e);
    }
  }
}
