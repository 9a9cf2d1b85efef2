package io.rackmedic.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The figures of docs/scale.md, with a target beside those that have one. bin/benchmark runs it.
 */
final class Benchmark {
  private static final List<String> PARTS =
      List.of(
          "agent",
          "events",
          "latency",
          "fleet",
          "steady",
          "takeover",
          "history",
          "report",
          "replay");

  static final Duration LONG_RUN =
      Duration.ofMinutes(Long.parseLong(System.getenv().getOrDefault("BENCHMARK_MINUTES", "30")));

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    for (String part :
        arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : PARTS) {
      System.out.println("== " + part);
      Path folder = Files.createTempDirectory(Path.of(arguments[0]), "part");
      switch (part) {
        case "agent" -> AgentBenchmark.run(folder);
        case "events" -> EventBenchmark.run(folder);
        case "latency" -> new DrainBenchmark().run(folder);
        case "fleet" -> FleetBenchmark.run(folder);
        case "steady" -> FleetBenchmark.holdSteady(folder);
        case "takeover" -> FleetBenchmark.takeOver(folder);
        case "history" -> HistoryBenchmark.run(folder);
        case "report" -> ReportBenchmark.run(folder);
        case "replay" -> ReplayBenchmark.run(folder);
        default -> throw new IllegalArgumentException("'" + part + "' is not one of " + PARTS);
      }
    }
    System.exit(0);
  }

  static void show(String what, double value, String unit) {
    System.out.printf(Locale.ROOT, "%-72s %10.3f %s%n", what, value, unit);
  }

  static void show(String what, double value, String unit, double most) {
    show(
        what,
        value,
        String.format(
            Locale.ROOT, "%-6s %s (at most %.3f)", unit, value <= most ? "met" : "MISSED", most));
  }

  static double percentile99(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() * 99 / 100);
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
