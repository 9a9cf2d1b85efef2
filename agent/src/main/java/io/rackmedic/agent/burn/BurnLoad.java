package io.rackmedic.agent.burn;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Has one GPU solve problems, and says whether it solved them all rightly. */
final class BurnLoad {
  private static final String ENTRY = "burn";
  private static final int THREADS = 256;
  private static final int DIFFERENT_PROBLEMS = 64;

  /** Copies of them fill far more than any cache, so that the memory works too. */
  private static final long MOST_BYTES = 4L << 30;

  /** Multiprocessors are numbered with gaps. */
  private static final int TALLY_SLOTS = 1024;

  private static final int SLOT_BYTES = 16;
  private static final int MULTIPROCESSORS_NAMED = 8;

  private final Cuda cuda;

  private final int blocks;
  private final MemorySegment originals;
  private final MemorySegment mailbox;
  private final long tally;
  private final long problems;
  private final long count;
  private long solved;

  /** What the GPU has counted in one launch. The wrong results are by multiprocessor. */
  private record Tally(long solved, SortedMap<Integer, Long> wrong) {
    long allWrong() {
      return wrong.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  BurnLoad(Cuda cuda, BurnKernel kernel, int multiprocessors) throws IOException {
    this.cuda = cuda;

    blocks = multiprocessors * kernel.blocksPerMultiprocessor;
    cuda.load(kernel.ptx());
    cuda.useSharedMemory(ENTRY, kernel.sharedBytes);
    mailbox = cuda.allocatePinned((long) TALLY_SLOTS * SLOT_BYTES);
    tally = allocate(mailbox.byteSize());
    count = Math.max(blocks, Math.min(MOST_BYTES, cuda.memory().free() / 2) / BurnProblem.BYTES);
    problems = allocate(count * BurnProblem.BYTES);
    long different = Math.min(DIFFERENT_PROBLEMS, count);
    originals = cuda.allocatePinned(different * BurnProblem.BYTES);
    for (int seed = 0; seed < different; seed++) {
      BurnProblem.write(seed, originals.asSlice((long) seed * BurnProblem.BYTES));
    }
    for (long first = 0; first < count; first += different) {
      cuda.copy(
          problems + first * BurnProblem.BYTES,
          originals.address(),
          Math.min(different, count - first) * BurnProblem.BYTES);
    }
    cuda.synchronize();
  }

  private long allocate(long bytes) throws IOException {
    return cuda.allocate(bytes)
        .orElseThrow(() -> new IOException("the GPU has no free memory for the burn"));
  }

  double operations() {
    return (double) solved * (double) BurnProblem.OPERATIONS;
  }

  /** In the problem with which the first round begins. */
  void flipOneBit() throws IOException {
    BurnProblem.flipOneBit(originals);
    cuda.copy(problems, originals.address(), BurnProblem.BYTES);
    cuda.synchronize();
  }

  /**
   * A check that is broken would find nothing too, so at the end it must find a bit that we flip.
   */
  boolean findsAFlippedBit() throws IOException {
    flipOneBit();
    return launch(0, 1).allWrong() == 1;
  }

  /** Says what was wrong, if anything was. */
  Optional<String> run(long rounds) throws IOException {
    Tally counted = launch(solved, rounds);
    solved += counted.solved();
    if (!counted.wrong().isEmpty()) {
      int culprits = counted.wrong().size();
      return Optional.of(
          Texts.count(counted.allWrong(), "wrong result")
              + ", on "
              + (culprits > MULTIPROCESSORS_NAMED
                  ? culprits + " multiprocessors"
                  : (culprits == 1 ? "multiprocessor " : "multiprocessors ")
                      + counted.wrong().keySet().stream()
                          .map(String::valueOf)
                          .collect(Collectors.joining(", "))));
    }
    return counted.solved() == rounds * blocks
        ? Optional.empty()
        : Optional.of("it did " + counted.solved() + " of " + rounds * blocks + " matrix products");
  }

  private Tally launch(long first, long rounds) throws IOException {
    cuda.copy(tally, mailbox.fill((byte) 0).address(), mailbox.byteSize());
    cuda.launch(ENTRY, blocks, THREADS, problems, count, first, rounds, BurnProblem.STEPS, tally);
    cuda.copy(mailbox.address(), tally, mailbox.byteSize());
    cuda.synchronize();
    long done = 0;
    var wrong = new TreeMap<Integer, Long>();
    for (int slot = 0; slot < TALLY_SLOTS; slot++) {
      done += mailbox.getAtIndex(JAVA_LONG, 2L * slot);
      long its = mailbox.getAtIndex(JAVA_LONG, 2L * slot + 1);
      if (its != 0) {
        wrong.put(slot, its);
      }
    }
    return new Tally(done, wrong);
  }
}
