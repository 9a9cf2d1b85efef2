package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Reads a stream to its end on a thread of its own, and keeps its first and last bytes. */
final class OutputExcerpt {
  private final byte[] head;
  private final byte[] tail;
  private final Thread reader;
  private long total;

  OutputExcerpt(InputStream stream, int headBytes, int tailBytes) {
    head = new byte[headBytes];
    tail = new byte[tailBytes];
    reader = Thread.ofPlatform().daemon().name("program-output").start(() -> drain(stream));
  }

  private void drain(InputStream stream) {
    try (stream) {
      byte[] chunk = new byte[4096];
      for (int count = stream.read(chunk); count > 0; count = stream.read(chunk)) {
        keep(chunk, count);
      }
    } catch (IOException e) {
      // The pipe closed with the process; what was read stands.
    }
  }

  private synchronized void keep(byte[] chunk, int count) {
    for (int i = 0; i < count; i++, total++) {
      if (total < head.length) {
        head[(int) total] = chunk[i];
      } else {
        tail[(int) ((total - head.length) % tail.length)] = chunk[i];
      }
    }
  }

  String text() throws InterruptedException {
    // A daemon that the program left behind may keep the pipe open for good.
    reader.join(Duration.ofSeconds(1));
    return kept();
  }

  private synchronized String kept() {
    var kept = new ByteArrayOutputStream();
    kept.write(head, 0, (int) Math.min(total, head.length));
    long rest = Math.max(0, total - head.length);
    if (rest > tail.length) {
      int oldest = (int) (rest % tail.length);
      kept.writeBytes("\n[...]\n".getBytes(UTF_8));
      kept.write(tail, oldest, tail.length - oldest);
      kept.write(tail, 0, oldest);
    } else {
      kept.write(tail, 0, (int) rest);
    }
    return kept.toString(UTF_8).strip();
  }
}
