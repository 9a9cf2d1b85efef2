package io.rackmedic.benchmarks;

import io.rackmedic.app.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/** What a process has used so far, as the kernel counts it. */
record ProcessUsage(long atNanos, Duration cpu, double residentMib, double peakMib) {
  static ProcessUsage of(Program program) throws IOException {
    String status = Files.readString(Path.of("/proc/" + program.process().pid() + "/status"));
    return new ProcessUsage(
        System.nanoTime(),
        program.process().info().totalCpuDuration().orElseThrow(),
        mib(status, "VmRSS"),
        mib(status, "VmHWM"));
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
