package io.rackmedic.collector.run;

import io.rackmedic.collector.fleet.SerialWorker;
import java.util.ArrayDeque;
import java.util.Deque;

/** What has been started, to be stopped in the opposite order. */
final class Closers implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();

  synchronized void add(Runnable closer) {
    closers.push(closer);
  }

  SerialWorker worker(String name) {
    var worker = new SerialWorker(name);
    add(worker::close);
    return worker;
  }

  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
