package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.AcceptanceText;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.UnavailableException;
import io.rackmedic.runtime.settings.ProfileFile;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rackmedic test acceptance}. */
@Command(
    name = "acceptance",
    description =
        "Put idle nodes through every test, and write a report for the vendor. Use it on a new"
            + " rack, or after a part was replaced.")
public final class AcceptanceCommand implements Subcommand {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /** For a collector to restart or be replaced. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  @Spec CommandSpec spec;
  @Mixin ApiClient api = new ApiClient();
  @Mixin Output output = new Output();

  @Parameters(arity = "0..1", paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  @Nullable String nodes;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description =
          "For how long the GPUs are burnt, from 5s to 3d. The other tests come on top. Default:"
              + " 30m.")
  @Nullable String duration;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "What the nodes must have, beside the profiles that the collector gives them.")
  @Nullable Path profile;

  @Option(
      names = "--cabling",
      paramLabel = "FILE",
      description = "The cabling plan, as CSV. Without it, each node is compared with its fellows.")
  @Nullable Path cabling;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description =
          "Where to write the HTML report. The JSON goes beside it. Default: acceptance-ID.html")
  @Nullable Path report;

  @Option(
      names = "--follow",
      paramLabel = "ID",
      description = "In place of NODES: wait for one that has begun, or write its report again.")
  @Nullable String follow;

  @Option(names = "--list", description = "In place of NODES: list the latest acceptances.")
  boolean list;

  @Override
  public Integer call() throws InterruptedException {
    if (Stream.of(nodes != null, follow != null, list).filter(given -> given).count() != 1) {
      throw new BadInputException("Give one of NODES, --follow ID and --list.");
    }
    if (nodes == null && (duration != null || profile != null || cabling != null)) {
      throw new BadInputException("--for, --profile and --cabling go with NODES.");
    }
    if (list) {
      AcceptanceReport.Page page = api.get("acceptance-tests", AcceptanceReport.Page.class);
      output.print(page, terminal -> new AcceptanceText(terminal).list(page.acceptances()));
      return 0;
    }
    requireWritable(requireNonNullElse(report, Path.of("acceptance.html")));
    String id = nodes == null ? requireNonNull(follow) : start(nodes);
    AcceptanceReport ended = awaitEnd(id);
    Path html = requireNonNullElse(report, Path.of("acceptance-" + ended.summary().id() + ".html"));
    Path json =
        html.resolveSibling(
            html.getFileName().toString().replaceFirst("(?i)\\.html?$", "") + ".json");
    write(html, api.getText("acceptance-tests/" + ApiClient.encode(id) + "/report"), id);
    write(json, Json.pretty(ended) + "\n", id);
    output.print(ended, terminal -> new AcceptanceText(terminal).report(ended));
    tell("The report is in " + html + ", and as JSON in " + json + ".");
    tellOfQuarantine(ended);
    return requireNonNull(ended.summary().verdict()).exitCode();
  }

  private void tellOfQuarantine(AcceptanceReport ended) {
    Set<String> passed =
        ended.nodes().stream()
            .filter(node -> node.verdict() == TestVerdict.PASSED)
            .map(AcceptanceReport.Node::name)
            .collect(Collectors.toSet());
    List<String> stillOut =
        api.get("overview", Overview.class).nodes().stream()
            .filter(node ->
                passed.contains(node.name())
                    && node.statuses().contains(Tile.Status.QUARANTINED.word()))
            .map(Tile::name)
            .toList();
    if (!stillOut.isEmpty()) {
      tell(
          "Passing does not end a quarantine. Run: rackmedic return '"
              + Hostlist.compress(stillOut)
              + "'");
    }
  }

  /** Better now than after hours. */
  private static void requireWritable(Path file) {
    if (file.toString().endsWith(".json")) {
      throw new BadInputException("--report names the HTML file. The JSON goes beside it.");
    }
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)
        || Files.isDirectory(file)) {
      throw new BadInputException(
          "The report cannot be written to "
              + file.toAbsolutePath()
              + ". Name another file with --report.");
    }
  }

  private String start(String hostlist) {
    Set<String> names = Hostlist.expand(hostlist);
    List<TestRequest.PlannedCable> plan =
        cabling == null
            ? null
            : CablingPlan.parse(cabling.toString(), TextFiles.read(cabling, "the cabling plan"))
                .stream()
                .filter(cable -> names.contains(cable.node()))
                .toList();
    TestRequest request =
        TestRequest.of(TestRequest.Kind.ACCEPTANCE, hostlist)
            .lasting(duration)
            .against(profile == null ? null : ProfileFile.checkedText(profile), plan);
    String id = api.call("POST", "tests", request, TestRun.class).id();
    tell(
        "Acceptance %s has begun, and goes on if you leave. 'rackmedic test acceptance --follow %1$s' comes back to it, and 'rackmedic test cancel %1$s' ends it."
            .formatted(id));
    return id;
  }

  private AcceptanceReport awaitEnd(String id) throws InterruptedException {
    String path = ApiClient.encode(id);
    String lastShown = "";
    Duration answeredAt = nodes == null ? null : Clock.SYSTEM.monotonic();
    while (true) {
      String state;
      try {
        state = activityOf(path);
        if (state.isEmpty()) {
          AcceptanceReport stored = api.get("acceptance-tests/" + path, AcceptanceReport.class);
          if (stored.summary().verdict() != null) {
            return stored;
          }
        }
        answeredAt = Clock.SYSTEM.monotonic();
      } catch (UnavailableException e) {
        if (answeredAt == null
            || Clock.SYSTEM.monotonic().minus(answeredAt).compareTo(PATIENCE) > 0) {
          throw e;
        }
        state = "the collector does not answer; the acceptance goes on when it is back";
      }
      if (!state.isEmpty() && !state.equals(lastShown)) {
        tell(state);
        lastShown = state;
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }

  /** Empty once it has ended. */
  private String activityOf(String id) {
    try {
      return TestFollower.activityOf(
          api.get("tests/" + id + "?skip=" + Integer.MAX_VALUE, TestRun.class));
    } catch (BadInputException e) {
      // A collector forgets the tests that have ended. The report says whether there ever was one.
      return "";
    }
  }

  private static void write(Path file, String text, String id) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot write "
              + file
              + ": "
              + Texts.reason(e)
              + ". Run 'rackmedic test acceptance --follow "
              + id
              + "' with another --report.",
          e);
    }
  }

  private void tell(String news) {
    spec.commandLine().getErr().println(Texts.printable(news));
  }
}
