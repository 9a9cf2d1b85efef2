package io.rackmedic.cli;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.client.ApiClient;
import io.rackmedic.cli.spi.Subcommand;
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
  /** picocli's script knows only what is fixed. The names come from the collector. */
  private static final String NODE_NAMES =
      """

      function _complete_rackmedic_with_nodes() {
        local typed=${COMP_WORDS[COMP_CWORD]} words=() where=() word i
        for ((i = 1; i < COMP_CWORD; i++)); do
          word=${COMP_WORDS[i]}
          # bash splits --for=2h into three words.
          [[ ${COMP_WORDS[i + 1]} != = ]] || ((i++))
          case $word in
            --url | --token-file | --config) where+=("$word" "${COMP_WORDS[++i]}") ;;
            VALUED) ((i++)) ;;
            -*) ;;
            *) words+=("$word") ;;
          esac
        done
        case $((i - COMP_CWORD))$typed:${words[*]} in
          1* | 0-*) _complete_rackmedic ;;
          COMMANDS)
            COMPREPLY=($(compgen -P "${typed%"${typed##*,}"}" \\
              -W "$("${COMP_WORDS[0]}" completion --nodes "${where[@]}" 2> /dev/null)" -- "${typed##*,}")) ;;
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
              + NODE_NAMES
                  .replace(
                      "VALUED",
                      optionsWithValues(rackmedic).distinct().sorted().collect(joining(" | ")))
                  .replace(
                      "COMMANDS",
                      takingNodes(rackmedic)
                          .map(words -> "*:'" + words + "'")
                          .collect(joining(" | "))));
    }
    return 0;
  }

  private static Stream<String> optionsWithValues(CommandLine command) {
    return Stream.concat(
        command.getCommandSpec().options().stream()
            .filter(option -> option.arity().min() > 0)
            .flatMap(option -> Stream.of(option.names())),
        command.getSubcommands().values().stream().flatMap(CompletionCommand::optionsWithValues));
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
