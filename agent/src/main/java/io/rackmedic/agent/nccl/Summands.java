package io.rackmedic.agent.nccl;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.rackmedic.agent.host.Cuda;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * The numbers of an all-reduce. Rank r has a block of random ones times 2r + 1, over and over, so
 * the sum of n ranks is that block times n squared, exactly and in all 32 bits.
 */
final class Summands {
  /** A prime number of them, so that a piece that lands in the wrong place is noticed. */
  private static final int IN_A_BLOCK = 1_048_573;

  private final List<Cuda> gpus;
  private final long bytes;
  private final int ranks;
  private final long[] sources;
  private final long[] sums;
  private final MemorySegment block;
  private final MemorySegment readBack;

  Summands(List<Cuda> gpus, long bytes, int firstRank, int ranks) throws IOException {
    this.gpus = gpus;
    this.bytes = bytes;
    this.ranks = ranks;
    sources = new long[gpus.size()];
    sums = new long[gpus.size()];
    block = gpus.getFirst().allocatePinned(4L * IN_A_BLOCK);
    readBack = gpus.getFirst().allocatePinned(block.byteSize());
    for (int gpu = 0; gpu < gpus.size(); gpu++) {
      sources[gpu] = allocate(gpus.get(gpu));
      sums[gpu] = allocate(gpus.get(gpu));
      makeBlock(2 * (firstRank + gpu) + 1);
      repeatBlock(gpus.get(gpu), sources[gpu]);
    }
  }

  private long allocate(Cuda gpu) throws IOException {
    return gpu.allocate(bytes)
        .orElseThrow(() -> new IOException("a GPU has no free memory for the test"));
  }

  long bytes() {
    return bytes;
  }

  long[] sources() {
    return sources;
  }

  long[] sums() {
    return sums;
  }

  private void makeBlock(int factor) {
    int[] numbers =
        new SplittableRandom(1).ints(IN_A_BLOCK).map(number -> number * factor).toArray();
    block.copyFrom(MemorySegment.ofArray(numbers));
  }

  private void repeatBlock(Cuda gpu, long address) throws IOException {
    for (long at = 0; at < bytes; at += block.byteSize()) {
      gpu.copy(address + at, block.address(), Math.min(block.byteSize(), bytes - at));
    }
    gpu.synchronize();
  }

  void flipOneBit() throws IOException {
    Cuda gpu = gpus.getFirst();
    gpu.copy(readBack.address(), sources[0] + bytes / 2, 4);
    gpu.synchronize();
    readBack.set(JAVA_INT, 0, readBack.get(JAVA_INT, 0) ^ 1);
    gpu.copy(sources[0] + bytes / 2, readBack.address(), 4);
    gpu.synchronize();
  }

  /** The first GPU whose sums are wrong. All are then erased, so that none can pass twice. */
  Optional<Integer> takeWrongGpu() throws IOException {
    makeBlock(ranks * ranks);
    Optional<Integer> wrong = Optional.empty();
    for (int gpu = 0; gpu < gpus.size() && wrong.isEmpty(); gpu++) {
      wrong = repeatsBlock(gpus.get(gpu), sums[gpu]) ? wrong : Optional.of(gpu);
    }
    block.fill((byte) 0);
    for (int gpu = 0; gpu < gpus.size(); gpu++) {
      repeatBlock(gpus.get(gpu), sums[gpu]);
    }
    return wrong;
  }

  private boolean repeatsBlock(Cuda gpu, long address) throws IOException {
    for (long at = 0; at < bytes; at += block.byteSize()) {
      long length = Math.min(block.byteSize(), bytes - at);
      gpu.copy(readBack.address(), address + at, length);
      gpu.synchronize();
      if (MemorySegment.mismatch(block, 0, length, readBack, 0, length) >= 0) {
        return false;
      }
    }
    return true;
  }
}
