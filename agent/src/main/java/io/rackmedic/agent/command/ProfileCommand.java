package io.rackmedic.agent.command;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.FactsView;
import io.rackmedic.core.profile.LearnedProfile;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.ProfileFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rackmedic profile}. */
@Command(
    name = "profile",
    description = "Write a profile from the hardware and software that nodes have now.",
    subcommands = ProfileCommand.Learn.class)
public final class ProfileCommand implements Subcommand {
  @Override
  public Integer call() {
    throw new BadInputException("Give a subcommand: rackmedic profile learn.");
  }

  /**
   * The answer of {@code profile learn}.
   *
   * @param drift present if the file was there already
   */
  private record Answer(
      @Nullable String file,
      boolean written,
      Map<String, String> values,
      Map<String, String> gaps,
      @Nullable List<LearnedProfile.Drift> drift) {}

  @Command(
      name = "learn",
      description =
          "Write a profile of this node, or of what a group of nodes has in common. If FILE exists,"
              + " show how the nodes differ from it, and exit 1 if they do.")
  static final class Learn implements Subcommand {
    @Spec CommandSpec spec;
    @Mixin TargetOptions target = new TargetOptions();
    @Mixin Output output = new Output();

    @Parameters(
        arity = "0..1",
        paramLabel = "FILE",
        description = "The profile to write. Default: standard output.")
    @Nullable Path file;

    @Option(
        names = "--nodes",
        paramLabel = "HOSTLIST",
        description = "Learn from these nodes, through the collector. Default: this node.")
    @Nullable String nodes;

    @Option(
        names = "--update",
        description = "Replace FILE with what is found now. The old one is kept as FILE.old.")
    boolean update;

    @Override
    public Integer call() {
      Profile earlier = file != null && Files.exists(file) ? ProfileFile.read(file) : null;
      List<NodeFacts> facts =
          nodes == null
              ? List.of(
                  ThisNode.check(AgentSettings.of(spec))
                      .facts(requireNonNullElse(earlier, Profile.EMPTY)))
              : ofGroup(nodes);
      LearnedProfile learned = LearnedProfile.from(facts);
      String yaml =
          "# Learned from "
              + (nodes == null ? "one node" : Texts.printable(nodes))
              + ".\n"
              + learned.yaml()
              + learned.gaps().entrySet().stream()
                  .map(gap -> "# " + Texts.printable(gap.getKey() + ": " + gap.getValue()) + "\n")
                  .collect(joining("", learned.gaps().isEmpty() ? "" : "\n# Left empty:\n", ""));
      boolean written = file != null && (earlier == null || update);
      if (file != null && written) {
        write(file, yaml);
      }
      var answer =
          new Answer(
              file == null ? null : file.toString(),
              written,
              learned.values(),
              learned.gaps(),
              earlier == null ? null : learned.driftFrom(earlier, facts));
      output.print(
          answer,
          terminal -> {
            if (file == null) {
              yaml.lines().forEach(terminal::line);
            } else {
              tell(answer, terminal);
            }
          });
      return !written
              && answer.drift() != null
              && answer.drift().stream().anyMatch(drift -> drift.was() != null)
          ? 1
          : 0;
    }

    private List<NodeFacts> ofGroup(String hostlist) {
      List<FactsView> found =
          target.api.get("facts?nodes=" + ApiClient.encode(hostlist), FactsView.Page.class).nodes();
      var absent = new HashSet<>(Hostlist.expand(hostlist));
      found.stream().filter(FactsView::up).forEach(node -> absent.remove(node.name()));
      if (!absent.isEmpty()) {
        throw new BadInputException(
            "No agent is connected for "
                + Hostlist.compress(absent)
                + ". Leave "
                + (absent.size() == 1 ? "it" : "them")
                + " out of --nodes.");
      }
      return found.stream().map(FactsView::facts).toList();
    }

    private static void write(Path file, String yaml) {
      try {
        if (Files.exists(file)) {
          Files.copy(file, Path.of(file + ".old"), StandardCopyOption.REPLACE_EXISTING);
        }
        Files.writeString(file, yaml);
      } catch (IOException e) {
        throw new BadInputException("Cannot write " + file + ": " + Texts.reason(e) + ".", e);
      }
    }

    private static void tell(Answer answer, Terminal terminal) {
      List<LearnedProfile.Drift> drift = answer.drift();
      if (drift != null && drift.isEmpty()) {
        terminal.line("Nothing differs from " + answer.file() + ".");
      } else if (drift != null) {
        terminal.table(
            "KEY PROFILE NOW",
            drift.stream()
                .map(
                    line -> Span.row(line.key(), line.was() == null ? "-" : line.was(), line.now()))
                .toList());
      }
      if (answer.written()) {
        terminal.line(
            "Wrote "
                + Texts.count(answer.values().size(), "value")
                + " to "
                + answer.file()
                + "."
                + (answer.gaps().isEmpty() ? "" : " Left empty:"));
        answer
            .gaps()
            .forEach(
                (key, why) -> terminal.line(Span.plain("  " + key).padded(26), Span.plain(why)));
      } else if (drift != null && !drift.isEmpty()) {
        terminal.line(answer.file() + " was not changed. Add --update to overwrite it.");
      }
    }
  }
}
