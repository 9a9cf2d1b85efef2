package io.rackmedic.benchmarks;

import io.rackmedic.app.Program;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a process has used so far, as the kernel counts it. The CPU time includes its ended
 * children.
 */
record ProcessUsage(long atNanos, Duration cpu, double residentMib, double peakMib) {
  static ProcessUsage of(Program program) throws IOException {
    String status = Files.readString(Path.of("/proc/" + program.process().pid() + "/status"));
    return new ProcessUsage(
        System.nanoTime(),
        cpu(program.process().pid()),
        mib(status, "VmRSS"),
        mib(status, "VmHWM"));
  }

  /** Fields 14 to 17 of proc_pid_stat(5), in hundredths of a second. */
  private static Duration cpu(long pid) throws IOException {
    String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
    List<String> fromThird = Texts.words(stat.substring(stat.lastIndexOf(')') + 1));
    return Duration.ofMillis(
        10 * fromThird.subList(11, 15).stream().mapToLong(Long::parseLong).sum());
  }

  private static double mib(String status, String field) {
    return Long.parseLong(
            Pattern.compile(field + ":\\s+(\\d+)")
                .matcher(status)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1))
        / 1024.0;
  }

  double cpuSecondsSince(ProcessUsage earlier) {
    return cpu.minus(earlier.cpu).toMillis() / 1000.0;
  }

  double secondsSince(ProcessUsage earlier) {
    return (atNanos - earlier.atNanos) / 1e9;
  }

  double coresSince(ProcessUsage earlier) {
    return cpuSecondsSince(earlier) / secondsSince(earlier);
  }
}
