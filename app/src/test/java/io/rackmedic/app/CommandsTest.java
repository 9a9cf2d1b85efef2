package io.rackmedic.app;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.cli.Examples;
import io.rackmedic.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Each command that help, an alert or the manual tells someone to type is a real one. */
class CommandsTest {
  private static final CommandLine RACKMEDIC = Main.commandLine();

  /** Returns the command that it would run. */
  private static String parsed(String arguments) {
    String[] words =
        Pattern.compile("'([^']*)'|\"([^\"]*)\"|\\S+")
            .matcher(arguments)
            .results()
            .map(word ->
                word.group(1) != null
                    ? word.group(1)
                    : word.group(2) != null ? word.group(2) : word.group())
            .toArray(String[]::new);
    return RACKMEDIC
        .parseArgs(words)
        .asCommandLineList()
        .getLast()
        .getCommandSpec()
        .qualifiedName();
  }

  private static Stream<String> leaves(CommandLine command) {
    // One that takes nodes is a command itself, beside its subcommands.
    boolean runs =
        command.getSubcommands().isEmpty()
            || !command.getCommandSpec().positionalParameters().isEmpty();
    return Stream.concat(
        Stream.of(command.getCommandSpec().qualifiedName()).filter(_ -> runs),
        command.getSubcommands().values().stream().flatMap(CommandsTest::leaves));
  }

  @Test
  void everyCommandHasAnExampleThatParses() {
    assertThat(Examples.all().stream().map(example -> parsed(example.arguments())))
        .hasSameElementsAs(leaves(RACKMEDIC).toList());
    assertThat(
            RACKMEDIC.getSubcommands().get("test").getSubcommands().get("link").getUsageMessage())
        .contains("Examples:", "rackmedic test link gpu07")
        .doesNotContain("test fabric");
  }

  @Test
  void theHelpListsEveryCommandUnderItsJob() {
    String help = RACKMEDIC.getUsageMessage();
    assertThat(RACKMEDIC.getSubcommands().keySet())
        .allSatisfy(name -> assertThat(help).containsOnlyOnce("\n  " + name + " "));
    assertThat(help).containsSubsequence("Maintain the fleet:", "rollout", "Run Rackmedic:");
  }

  @Test
  void theCommandsInAlertsAndRunbooksParse() throws IOException {
    Path alerts = Program.CHECKOUT.resolve("alerts");
    var texts =
        new StringBuilder(
            Files.readString(alerts.resolve("rules.yml"))
                .replaceAll("\\s+", " ")
                .replace("{{ $labels.node }}", "gpu07"));
    try (Stream<Path> runbooks = Files.list(alerts.resolve("runbooks"))) {
      for (Path runbook : runbooks.toList()) {
        texts.append('\n').append(Files.readString(runbook));
      }
    }
    List<String> commands =
        Pattern.compile("(?m)'rackmedic ([^']+)'|^(?:sudo )?rackmedic ([^#\n]+)")
            .matcher(texts)
            .results()
            .map(found -> requireNonNullElse(found.group(1), found.group(2)))
            .toList();
    assertThat(commands)
        .hasSizeGreaterThan(50)
        .allSatisfy(command -> assertThat(parsed(command)).startsWith("rackmedic "));
  }

  @Test
  void theCommandsInTheManualsExamplesParse() throws IOException {
    var commands = new ArrayList<String>();
    for (Path page : DocsTest.pages()) {
      Pattern.compile("(?m)^ *(?:sudo )?(?:bin/)?rackmedic ([^#>\n]+)")
          .matcher(Files.readString(page))
          .results()
          .forEach(found -> commands.add(found.group(1)));
    }
    assertThat(commands)
        .hasSizeGreaterThan(100)
        .allSatisfy(command -> assertThat(parsed(command)).startsWith("rackmedic "));
  }
}
