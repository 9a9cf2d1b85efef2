package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNull;

import io.rackmedic.cli.output.Terminal;
import io.rackmedic.core.api.FactsView;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic nodes}. */
@Command(
    name = "nodes",
    description =
        "Print the healthy nodes that are in service as a hostlist, ready for 'sbatch --nodelist'."
            + " Exits 1 if there is none.")
public final class NodesCommand extends ClientCommand {
  private static final int MAX_REASONS = 10;

  @Parameters(
      arity = "0..1",
      paramLabel = "NODES",
      description = "Choose only among these nodes, such as gpu[01-16].")
  @Nullable String among;

  @Option(
      names = "--meets",
      paramLabel = "FILE",
      description = "Print only the nodes that meet this profile.")
  @Nullable Path meets;

  /** The answer, with the reason for each node that was left out. */
  private record Answer(String hostlist, List<String> nodes, Map<String, String> leftOut) {}

  @Override
  public Integer call() {
    Profile profile = meets == null ? Profile.EMPTY : ProfileFile.read(meets);
    var fit = new ArrayList<String>();
    var leftOut = new TreeMap<String, String>();
    List<FactsView> all =
        api.get(
                among == null ? "facts" : "facts?nodes=" + ApiClient.encode(among),
                FactsView.Page.class)
            .nodes();
    boolean anyReal = all.stream().anyMatch(node -> !node.simulated());
    for (FactsView node : all) {
      (anyReal && node.simulated() ? Optional.of("simulated") : whyNot(node, profile))
          .ifPresentOrElse(why -> leftOut.put(node.name(), why), () -> fit.add(node.name()));
    }
    var answer = new Answer(Hostlist.compress(fit), fit, leftOut);
    output.print(
        answer,
        terminal -> {
          Terminal errors = standardError();
          leftOut.keySet().stream()
              .collect(
                  Collectors.groupingBy(
                      name -> requireNonNull(leftOut.get(name)), TreeMap::new, Collectors.toList()))
              .entrySet()
              .stream()
              .limit(MAX_REASONS)
              .forEach(group ->
                  errors.line(
                      "Left out "
                          + Texts.clip(Hostlist.compress(group.getValue()), 200)
                          + ": "
                          + group.getKey()));
          if (fit.isEmpty()) {
            errors.line("No node qualifies.");
          } else {
            terminal.line(answer.hostlist());
          }
        });
    return fit.isEmpty() ? 1 : 0;
  }

  private static Optional<String> whyNot(FactsView node, Profile profile) {
    if (!node.up() || node.health() != Health.HEALTHY || !node.available()) {
      return Optional.of(
          !node.up()
              ? "silent"
              : node.health() != Health.HEALTHY
                  ? "its health is " + node.health().word()
                  : "on hold, under test or out of service");
    }
    return profile.evaluate(node.facts()).stream()
        .filter(line -> line.status() != Requirement.Status.MET)
        .findFirst()
        .map(line -> line.key() + " needs " + line.needed() + ": " + line.found());
  }
}
