package io.rackmedic.agent.selftest;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rackmedic.agent.host.Cuda;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Has every multiprocessor work through a chain of integer, single and double precision arithmetic,
 * and holds the answers against the CPU's. Fused multiply-add is exact to the bit on both.
 */
final class ComputeTest {
  private static final int THREADS = 256;
  private static final int STEPS = 4096;
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Each thread leaves its answer and the number of its multiprocessor. */
  private static final long ANSWER_BYTES = 16;

  private final Cuda cuda;
  private final int blocks;
  private final long answers;
  private final MemorySegment copy;
  private final long[] expected = LongStream.range(0, THREADS).map(ComputeTest::answer).toArray();

  ComputeTest(Cuda cuda) throws IOException {
    this.cuda = cuda;
    blocks = DeviceQuery.multiprocessors(cuda) * 32;
    copy = cuda.allocatePinned(ANSWER_BYTES * blocks * THREADS);
    answers = cuda.allocate(copy.byteSize()).orElseThrow(MemoryTest::noRoom);
  }

  /** The kernel {@code compute}, for one thread. Each step feeds the next, so no slip fades out. */
  private static long answer(long thread) {
    long state = thread + 1;
    for (int step = 0; step < STEPS; step++) {
      state = (state ^ (state >>> 29)) * MULTIPLIER;
      float single = (float) (state >>> 40);
      double wide = (double) (state >>> 11);
      state +=
          Integer.toUnsignedLong(Float.floatToRawIntBits(Math.fma(single, single, single)))
              + Double.doubleToRawLongBits(Math.fma(wide, wide, wide));
    }
    return state;
  }

  /** Says what was wrong, if anything was. A drill gives the kernel one step too few. */
  Optional<String> run(boolean drill) throws IOException {
    // So that an earlier round's answers cannot stand in for this one's.
    cuda.copy(answers, copy.fill((byte) 0).address(), copy.byteSize());
    cuda.launch("compute", blocks, THREADS, answers, drill ? STEPS - 1 : STEPS);
    cuda.copy(copy.address(), answers, copy.byteSize());
    cuda.synchronize();
    long wrong = 0;
    var culprits = new TreeSet<Long>();
    for (int thread = 0; thread < blocks * THREADS; thread++) {
      if (copy.get(JAVA_LONG, ANSWER_BYTES * thread) != expected[thread % THREADS]) {
        wrong++;
        culprits.add(copy.get(JAVA_LONG, ANSWER_BYTES * thread + 8));
      }
    }
    return wrong == 0
        ? Optional.empty()
        : Optional.of(
            wrong
                + " of "
                + blocks * THREADS
                + " threads computed a wrong answer, on "
                + (culprits.size() == 1
                    ? "multiprocessor " + culprits.first()
                    : culprits.size() + " multiprocessors"));
  }
}
