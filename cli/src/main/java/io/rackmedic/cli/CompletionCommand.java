package io.rackmedic.cli;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.process.Subcommand;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.text.Hostlist;
import java.io.PrintWriter;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code rackmedic completion}. */
@Command(
    name = "completion",
    description =
        "Print a script that completes commands, options and node names in bash and zsh. Put"
            + " 'source <(rackmedic completion)' in your shell's start-up file.")
public final class CompletionCommand implements Subcommand {
  /** picocli's script knows only what is fixed. The names come from the usual collector. */
  private static final String NODE_NAMES =
      """

      function _complete_rackmedic_with_nodes() {
        local typed=${COMP_WORDS[COMP_CWORD]} before="${COMP_WORDS[*]:1:$((COMP_CWORD - 1))}"
        case $typed:$before in
          -*) _complete_rackmedic ;;
          COMMANDS)
            COMPREPLY=($(compgen -W "$("${COMP_WORDS[0]}" completion --nodes 2> /dev/null)" -- "$typed")) ;;
          *) _complete_rackmedic ;;
        esac
      }
      complete -F _complete_rackmedic_with_nodes -o default rackmedic
      """;

  @Spec CommandSpec spec;
  @Mixin ApiClient api = new ApiClient();

  @Option(names = "--nodes", hidden = true)
  boolean nodes;

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    if (nodes) {
      api.get("overview", Overview.class).nodes().stream()
          .map(Tile::name)
          .filter(Hostlist::isName)
          .forEach(out::println);
    } else {
      CommandLine rackmedic = Main.commandLine();
      out.print(
          AutoComplete.bash("rackmedic", rackmedic)
              + NODE_NAMES.replace(
                  "COMMANDS",
                  takingNodes(rackmedic)
                      .map(words -> "*:'" + words + "'")
                      .collect(joining(" | "))));
    }
    return 0;
  }

  private static Stream<String> takingNodes(CommandLine parent) {
    return parent.getSubcommands().values().stream()
        .flatMap(command ->
            Stream.concat(
                takingNodes(command),
                command.getCommandSpec().positionalParameters().stream()
                    .limit(1)
                    .filter(first -> first.paramLabel().startsWith("NODE"))
                    .map(_ ->
                        command.getCommandSpec().qualifiedName().replaceFirst("^rackmedic ", ""))));
  }
}
