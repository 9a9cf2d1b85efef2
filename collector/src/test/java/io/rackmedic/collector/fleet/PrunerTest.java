package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PrunerTest {
  @Test
  void pruningABacklogKeepsOneSliceInTheQueue() {
    var queue = new ArrayDeque<Runnable>();
    var slicesLeft = new AtomicInteger(10);
    var pruner = new Pruner(() -> slicesLeft.decrementAndGet() > 0, new FleetView(), queue::add);
    do {
      pruner.prune();
      assertThat(queue).hasSize(1);
      queue.remove().run();
    } while (!queue.isEmpty());
    assertThat(slicesLeft).hasValue(0);
  }
}
