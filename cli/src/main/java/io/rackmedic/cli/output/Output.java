package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.json.Json;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --output} option of every command that reports. */
public final class Output {
  private enum Format {
    TEXT,
    JSON
  }

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  @SuppressWarnings("FieldCanBeFinal") // picocli sets it.
  private Format format = Format.TEXT;

  /** Prints the answer as JSON, or lets the caller tell it in words. */
  public void print(Object answer, Consumer<Terminal> inWords) {
    if (format == Format.JSON) {
      command.commandLine().getOut().println(Json.pretty(answer));
    } else {
      inWords.accept(terminal(command));
    }
  }

  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again when there is no terminal.
  public static Terminal terminal(CommandSpec command) {
    var console = System.console();
    boolean coloured =
        console != null
            && console.isTerminal()
            && requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty()
            && !"dumb".equals(System.getenv("TERM"));
    return new Terminal(command.commandLine().getOut(), coloured);
  }
}
