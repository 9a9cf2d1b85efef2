package io.rackmedic.agent.burn;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * A matrix product whose exact answer is known, laid out as the kernels read it.
 *
 * <p>A has 128 rows and B has 256 columns. Each comes in slices of depth 16, and a step multiplies
 * one slice of A with all eight of B. A's second eight slices are its first eight negated, so the
 * sums stay small however many steps there are. All numbers are whole, and the sums stay far below
 * 2^24, so no order of adding rounds anything. The sums start at what makes every one end at {@link
 * #ANSWER}.
 */
final class BurnProblem {
  static final int ROWS = 128;
  static final int COLUMNS = 256;
  static final int DEPTH = 16;
  static final int SLICES = 8;

  /** Through A three and a half times. More steps are faster, and leave the GPU's memory idler. */
  static final int STEPS = 7 * SLICES;

  /** Not 0, which a dead unit would give too. */
  static final int ANSWER = 0x55555;

  static final int OFFSET_OF_B = 2 * SLICES * ROWS * DEPTH * Short.BYTES;
  static final int OFFSET_OF_START = OFFSET_OF_B + SLICES * COLUMNS * DEPTH * Short.BYTES;
  static final int BYTES = OFFSET_OF_START + ROWS * COLUMNS * Float.BYTES;
  static final long OPERATIONS = 2L * ROWS * COLUMNS * DEPTH * SLICES * STEPS;

  /** Up to here bf16 has every whole number. Using all of its bits is what draws the power. */
  private static final int LARGEST = 255;

  private BurnProblem() {}

  /** Fills the first {@link #BYTES} of the memory. */
  static void write(long seed, MemorySegment memory) {
    var random = new SplittableRandom(seed);
    var sumOfA = new int[ROWS][DEPTH];
    var sumOfB = new int[COLUMNS][DEPTH];
    for (int slice = 0; slice < SLICES; slice++) {
      for (int k = 0; k < DEPTH; k++) {
        for (int row = 0; row < ROWS; row++) {
          int value = random.nextInt(-LARGEST, LARGEST + 1);
          sumOfA[row][k] += value;
          putBf16(memory, operandAt(slice * ROWS + row, k), value);
          putBf16(memory, operandAt((SLICES + slice) * ROWS + row, k), -value);
        }
        for (int column = 0; column < COLUMNS; column++) {
          int value = random.nextInt(-LARGEST, LARGEST + 1);
          sumOfB[column][k] += value;
          putBf16(memory, OFFSET_OF_B + operandAt(slice * COLUMNS + column, k), value);
        }
      }
    }
    for (int row = 0; row < ROWS; row++) {
      for (int column = 0; column < COLUMNS; column++) {
        int product = 0;
        for (int k = 0; k < DEPTH; k++) {
          product += sumOfA[row][k] * sumOfB[column][k];
        }
        memory.set(JAVA_FLOAT, OFFSET_OF_START + startAt(row, column), (float) (ANSWER - product));
      }
    }
  }

  /** Makes one result wrong by 1, through one bit. */
  static void flipOneBit(MemorySegment memory) {
    float start = memory.get(JAVA_FLOAT, OFFSET_OF_START);
    memory.set(
        JAVA_FLOAT, OFFSET_OF_START, Math.copySign((float) ((int) Math.abs(start) ^ 1), start));
  }

  /** Tensor cores read blocks of 8 lines by 8 numbers. */
  private static long operandAt(int line, int k) {
    return line / 8 * 256L + k / 8 * 128L + line % 8 * 16L + k % 8 * 2L;
  }

  /** In tiles of 16 by 8, of which each thread of a warp has two pairs. */
  private static long startAt(int row, int column) {
    int tile = row / 16 * (COLUMNS / 8) + column / 8;
    int lane = row % 8 * 4 + column % 8 / 2;
    return tile * 512L + lane * 16L + row % 16 / 8 * 8L + column % 2 * 4L;
  }

  private static void putBf16(MemorySegment memory, long offset, int value) {
    memory.set(JAVA_SHORT, offset, (short) (Float.floatToRawIntBits((float) value) >>> 16));
  }
}
