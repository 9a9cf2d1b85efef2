package io.rackmedic.agent.log;

import java.util.Optional;

/**
 * One record of {@code /dev/kmsg}: {@code priority,sequence,microseconds,flags;text}.
 *
 * @param fromKernel user space can write any text, but never with the kernel's facility
 */
record KernelRecord(boolean fromKernel, long sequence, long atMillis, String text) {
  /** Empty for anything else, such as the indented lines that follow some records. */
  static Optional<KernelRecord> parse(String line) {
    int first = line.indexOf(',');
    int second = line.indexOf(',', first + 1);
    int end = line.indexOf(';');
    if (first < 1 || second < 0 || end < second || !Character.isDigit(line.charAt(0))) {
      return Optional.empty();
    }
    int third = line.indexOf(',', second + 1);
    try {
      long priority = Long.parseLong(line, 0, first, 10);
      long microseconds =
          Long.parseLong(line, second + 1, third < 0 || third > end ? end : third, 10);
      return Optional.of(
          new KernelRecord(
              priority >> 3 == 0,
              Long.parseLong(line, first + 1, second, 10),
              microseconds / 1000,
              line.substring(end + 1).replace("\\x0a", " ").strip()));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }
}
