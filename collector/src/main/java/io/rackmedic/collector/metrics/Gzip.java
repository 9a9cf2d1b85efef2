package io.rackmedic.collector.metrics;

import io.vertx.core.buffer.Buffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Gzips a stream of chunks (RFC 1951 and 1952) with the fixed Huffman codes and one look for each
 * match. A scrape is nearly all long repeats, on which even zlib's quickest level takes several
 * times as long as making the text.
 */
public final class Gzip implements Iterator<Buffer> {
  private static final byte[] HEADER = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 4, 3};
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int SHORTEST_MATCH = Long.BYTES;
  private static final int LONGEST_MATCH = 258;
  private static final int FARTHEST_MATCH = 32_768;
  private static final int HASH_BITS = 12;
  private static final int END_OF_BLOCK = 256;
  private static final int FIXED_CODES = 0b010;

  private final Iterator<Buffer> chunks;
  private final CRC32 checksum = new CRC32();
  private final int[] lastSeenAt = new int[1 << HASH_BITS];
  private byte[] copy = {};
  private byte[] out = HEADER;
  private int size = HEADER.length;
  private long pendingBits;
  private int pendingCount;
  private int textBytes;

  public Gzip(Iterator<Buffer> chunks) {
    this.chunks = chunks;
  }

  @Override
  public boolean hasNext() {
    return chunks.hasNext();
  }

  @Override
  public Buffer next() {
    Buffer chunk = chunks.next();
    int length = chunk.length();
    copy = copy.length < length ? new byte[length] : copy;
    chunk.getBytes(copy);
    checksum.update(copy, 0, length);
    textBytes += length;
    // No byte takes more than nine bits.
    int room = size + length + length / 8 + 32;
    out = out.length < room ? Arrays.copyOf(out, room) : out;
    put(FIXED_CODES | (hasNext() ? 0 : 1), 3);
    compress(copy, length);
    putSymbol(END_OF_BLOCK);
    if (!hasNext()) {
      put(0, -pendingCount & 7);
      put(checksum.getValue(), 32);
      put(Integer.toUnsignedLong(textBytes), 32);
    }
    Buffer done = Buffer.buffer(size).appendBytes(out, 0, size);
    size = 0;
    return done;
  }

  /** A place that is left from an earlier chunk does no harm, since each match is compared. */
  private void compress(byte[] text, int end) {
    int at = 0;
    while (at <= end - SHORTEST_MATCH) {
      long ahead = (long) LONGS.get(text, at);
      int hash = (int) ((ahead * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - HASH_BITS));
      int earlier = lastSeenAt[hash];
      lastSeenAt[hash] = at;
      if (earlier < at
          && at - earlier <= FARTHEST_MATCH
          && (long) LONGS.get(text, earlier) == ahead) {
        int most = Math.min(LONGEST_MATCH, end - at);
        int differsAt = Arrays.mismatch(text, earlier, earlier + most, text, at, at + most);
        int length = differsAt < 0 ? most : differsAt;
        putMatch(length, at - earlier);
        at += length;
      } else {
        putSymbol(text[at++] & 0xff);
      }
    }
    while (at < end) {
      putSymbol(text[at++] & 0xff);
    }
  }

  /** Each is a code for its magnitude and first bits, and then the rest of its bits. */
  private void putMatch(int length, int distance) {
    if (length == LONGEST_MATCH) {
      putSymbol(285);
    } else {
      int rest = Math.max(0, 29 - Integer.numberOfLeadingZeros(length - 3));
      putSymbol(257 + 4 * rest + ((length - 3) >> rest));
      put((length - 3) & ((1 << rest) - 1), rest);
    }
    int rest = Math.max(0, 30 - Integer.numberOfLeadingZeros(distance - 1));
    put(
        reversed(2 * rest + ((distance - 1) >> rest), 5)
            | ((distance - 1) & ((1 << rest) - 1)) << 5,
        5 + rest);
  }

  private void putSymbol(int symbol) {
    put(CODES[symbol] >> 4, CODES[symbol] & 15);
  }

  /** Each as it is sent, above four bits that hold its length. */
  private static final int[] CODES =
      IntStream.range(0, 286)
          .map(symbol ->
              symbol < 144
                  ? code(0x30 + symbol, 8)
                  : symbol < 256
                      ? code(0x190 + symbol - 144, 9)
                      : symbol < 280 ? code(symbol - 256, 7) : code(0xc0 + symbol - 280, 8))
          .toArray();

  private static int code(int bits, int length) {
    return reversed(bits, length) << 4 | length;
  }

  private static int reversed(int bits, int length) {
    return Integer.reverse(bits) >>> (Integer.SIZE - length);
  }

  private void put(long bits, int count) {
    pendingBits |= bits << pendingCount;
    pendingCount += count;
    LONGS.set(out, size, pendingBits);
    size += pendingCount >> 3;
    pendingBits >>>= pendingCount & ~7;
    pendingCount &= 7;
  }
}
