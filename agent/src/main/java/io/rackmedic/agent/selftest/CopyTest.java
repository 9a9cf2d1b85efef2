package io.rackmedic.agent.selftest;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.core.testing.Figure;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Times copies within the GPU and across PCIe, and checks that the data came through. */
record CopyTest(Cuda cuda, MemoryTest memory) {
  // bin/compare-pytorch makes the same copies.
  private static final long DEVICE_BYTES = 1L << 30;
  private static final long HOST_BYTES = 256L << 20;
  private static final int COPIES_IN_A_BATCH = 5;
  private static final int BATCHES = 3;
  private static final long SEED = 7;

  /** Says what was wrong, if anything was. */
  Optional<String> run(BiConsumer<Figure, Double> figures) throws IOException {
    long deviceBytes = Math.min(DEVICE_BYTES, memory.bytes() / 2);
    long hostBytes = Math.min(HOST_BYTES, deviceBytes);
    long source = memory.start();
    long target = source + deviceBytes;
    long host = cuda.allocatePinned(hostBytes).address();
    memory.fill(source, deviceBytes, SEED, 0);
    figures.accept(Figure.DEVICE_TO_DEVICE, 2 * gigabytesPerSecond(target, source, deviceBytes));
    if (memory.verify(target, deviceBytes, SEED, 0).words() > 0) {
      return Optional.of("a copy within the GPU's memory changed the data");
    }
    figures.accept(Figure.DEVICE_TO_HOST, gigabytesPerSecond(host, source, hostBytes));
    memory.fill(target, hostBytes, SEED, -1);
    figures.accept(Figure.HOST_TO_DEVICE, gigabytesPerSecond(target, host, hostBytes));
    return memory.verify(target, hostBytes, SEED, 0).words() > 0
        ? Optional.of("a copy to the host and back changed the data")
        : Optional.empty();
  }

  private double gigabytesPerSecond(long to, long from, long bytes) throws IOException {
    return gigabytesPerSecond(cuda, bytes, () -> cuda.copy(to, from, bytes));
  }

  /** The best batch: the first also wakes the clocks and the link. */
  static double gigabytesPerSecond(Cuda cuda, long bytes, Cuda.Work copy) throws IOException {
    double best = Double.MAX_VALUE;
    for (int batch = 0; batch < BATCHES; batch++) {
      best =
          Math.min(
              best,
              cuda.seconds(() -> {
                for (int time = 0; time < COPIES_IN_A_BATCH; time++) {
                  copy.queue();
                }
              }));
    }
    return (double) bytes * COPIES_IN_A_BATCH / best / 1e9;
  }
}
