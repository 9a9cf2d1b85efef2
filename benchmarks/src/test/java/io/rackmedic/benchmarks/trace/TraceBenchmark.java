package io.rackmedic.benchmarks.trace;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** bin/benchmark-trace runs it, and docs/coverage.md has its figures. */
@Command(
    name = "bin/benchmark-trace",
    description = "Plays a fault trace on simulated hosts, under the real agent and policy.",
    showDefaultValues = true)
final class TraceBenchmark implements Callable<Integer> {
  static final String UNATTENDED = "{automation: auto, treatments: {reboots: true}}";

  @Parameters(index = "0", hidden = true)
  private Path folder;

  @Parameters(
      index = "1",
      paramLabel = "TRACE",
      description = "A JSON file of fault_start and fault_end events.")
  private Path file;

  @Option(
      names = "--nodes",
      description = "The size of the fleet, with the nodes that had no fault.")
  private int nodes = 400;

  @Option(
      names = "--acknowledge-after",
      paramLabel = "HOURS",
      description = "When the operator acknowledges a node that waits for a part.")
  private int acknowledgeAfter = 24;

  @Option(
      names = "--with",
      paramLabel = "FILE",
      description = "The collector's settings, in place of " + UNATTENDED + ".")
  private Path settings;

  @Option(
      names = "--unnamed-found",
      description = "Play the faults that name no cause as an Xid, in place of a person's drain.")
  private boolean unnamedFound;

  @Option(names = "--history", description = "Also print the collector's history.")
  private boolean printsHistory;

  public static void main(String[] arguments) {
    Logger.getLogger("").setLevel(Level.SEVERE);
    System.exit(new CommandLine(new TraceBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    try {
      FaultTrace trace = FaultTrace.read(file);
      if (trace.nodes().size() > nodes) {
        throw new BadInputException(
            file + " has faults on " + trace.nodes().size() + " nodes. Raise --nodes.");
      }
      Path with =
          settings != null
              ? settings
              : Files.writeString(folder.resolve("collector.yaml"), UNATTENDED);
      var run = new TraceRun(rules(with), nodes, Duration.ofHours(acknowledgeAfter), this::print);
      System.out.println(
          "The symptoms are model-labelled. This shows coverage of kinds, not detection on real"
              + " hardware.\n");
      SymptomTable table = SymptomTable.load();
      System.out.print(
          TraceReport.of(run.play(trace, unnamedFound ? table.withUnnamedFound() : table)));
      return 0;
    } catch (BadInputException e) {
      System.err.println(e.getMessage());
      return 64;
    }
  }

  private void print(HistoryEntry entry) {
    if (printsHistory) {
      System.out.println(
          entry.at() + " " + entry.node() + " " + entry.type() + ": " + entry.summary());
    }
  }

  static FleetConfig rules(Path file) {
    return CollectorSettings.config(
            Settings.gather(CollectorSettings.ALL, file, Map.of(), Map.of()), false)
        .rules();
  }
}
