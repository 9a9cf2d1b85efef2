package io.rackmedic.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class GzipTest {
  private static byte[] zipped(List<byte[]> chunks) {
    Buffer all = Buffer.buffer();
    new Gzip(chunks.stream().map(Buffer::buffer).iterator()).forEachRemaining(all::appendBuffer);
    return all.getBytes();
  }

  /** Noise, and repeats of every length from every distance. */
  private static byte[] chunk(Random random) {
    byte[] bytes = new byte[random.nextBoolean() ? random.nextInt(20) : random.nextInt(70_000)];
    random.nextBytes(bytes);
    for (int at = 1 + random.nextInt(50); at < bytes.length; at += random.nextInt(50)) {
      int distance = 1 + random.nextInt(Math.min(at, 1 << random.nextInt(17)));
      for (int end = Math.min(bytes.length, at + random.nextInt(300)); at < end; at++) {
        bytes[at] = bytes[at - distance];
      }
    }
    return bytes;
  }

  @Test
  void zlibReadsBackWhateverWasWritten() throws IOException {
    var random = new Random(7);
    for (int round = 0; round < 150; round++) {
      List<byte[]> chunks =
          Stream.generate(() -> chunk(random)).limit(1 + random.nextInt(4)).toList();
      var whole = new ByteArrayOutputStream();
      chunks.forEach(whole::writeBytes);
      assertThat(
              Arrays.mismatch(
                  new GZIPInputStream(new ByteArrayInputStream(zipped(chunks))).readAllBytes(),
                  whole.toByteArray()))
          .as("round %d", round)
          .isEqualTo(-1);
    }
  }

  @Test
  void aScrapeShrinksToLessThanAFifth() {
    byte[] text =
        IntStream.range(0, 800)
            .mapToObj(line ->
                "rackmedic_gpu_temperature_celsius{node=\"gpu%03d\",gpu=\"0000:%x8:00.0\"} %d\n"
                    .formatted(line / 8, line % 8, 50 + line * 7 % 23))
            .collect(joining())
            .getBytes(UTF_8);
    assertThat(zipped(List.of(text))).hasSizeLessThan(text.length / 5);
  }
}
