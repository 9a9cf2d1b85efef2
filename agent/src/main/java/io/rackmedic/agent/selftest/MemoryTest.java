package io.rackmedic.agent.selftest;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * Writes a pattern that differs in every word, reads it back, and does the same with its
 * complement. So each bit holds both values, and two addresses that lead to one cell are found.
 */
final class MemoryTest {
  private static final int THREADS = 256;
  private static final long GRAIN = 2 << 20;
  private static final long ALL_BITS = -1;

  private final Cuda cuda;
  private final int blocks;
  private final MemorySegment mailbox;
  private final long tally;
  private final long start;
  private final long bytes;

  /** How many words are wrong, and the index of the first. */
  record Wrong(long words, long first) {}

  MemoryTest(Cuda cuda, double share) throws IOException {
    this.cuda = cuda;
    blocks = DeviceQuery.multiprocessors(cuda) * 16;
    mailbox = cuda.allocatePinned(16);
    tally = cuda.allocate(16).orElseThrow(MemoryTest::noRoom);
    long wanted = Math.max(2, (long) (share * (double) cuda.memory().free()) / GRAIN) * GRAIN;
    Optional<Long> got = cuda.allocate(wanted);
    // Not all that the driver calls free can be had in one piece.
    while (got.isEmpty() && wanted > 4 * GRAIN) {
      wanted -= Math.max(1, wanted / GRAIN / 100) * GRAIN;
      got = cuda.allocate(wanted);
    }
    start = got.orElseThrow(MemoryTest::noRoom);
    bytes = wanted;
  }

  static IOException noRoom() {
    return new IOException("the GPU has no free memory to test");
  }

  long start() {
    return start;
  }

  long bytes() {
    return bytes;
  }

  /** Says what was wrong, if anything was. */
  Optional<String> run(int round, boolean drill) throws IOException {
    long seed = (long) round << 40;
    for (long mask : List.of(0L, ALL_BITS)) {
      fill(start, bytes, seed, mask);
      if (drill) {
        flipBit(bytes / 8 / 3);
      }
      Wrong wrong = verify(start, bytes, seed, mask);
      if (wrong.words() > 0) {
        return Optional.of(
            Texts.count(wrong.words(), "word")
                + " of memory read back wrong, the first at offset 0x"
                + Long.toHexString(wrong.first() * 8));
      }
    }
    // A kernel that never ran would find nothing too, so it must now find a bit that we flip.
    long last = bytes / 8 - 1;
    flipBit(last);
    return verify(start, bytes, seed, ALL_BITS).equals(new Wrong(1, last))
        ? Optional.empty()
        : Optional.of("the GPU did not find a wrong bit that was planted in its memory");
  }

  void fill(long address, long length, long seed, long mask) throws IOException {
    cuda.launch("fill", blocks, THREADS, address, length / 8, seed, mask);
  }

  Wrong verify(long address, long length, long seed, long mask) throws IOException {
    cuda.synchronize();
    mailbox.set(JAVA_LONG, 0, 0);
    mailbox.set(JAVA_LONG, 8, ALL_BITS);
    cuda.copy(tally, mailbox.address(), 16);
    cuda.launch("verify", blocks, THREADS, address, length / 8, seed, mask, tally);
    cuda.copy(mailbox.address(), tally, 16);
    cuda.synchronize();
    return new Wrong(mailbox.get(JAVA_LONG, 0), mailbox.get(JAVA_LONG, 8));
  }

  void flipBit(long word) throws IOException {
    cuda.copy(mailbox.address(), start + 8 * word, 8);
    cuda.synchronize();
    mailbox.set(JAVA_LONG, 0, mailbox.get(JAVA_LONG, 0) ^ 0x10);
    cuda.copy(start + 8 * word, mailbox.address(), 8);
  }
}
