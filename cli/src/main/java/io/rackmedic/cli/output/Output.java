package io.rackmedic.cli.output;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Word;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --output} option of every command that reports. */
public final class Output {
  private enum Format implements Word {
    TEXT,
    JSON,
    CSV
  }

  /** A command whose answer is a list, and so can also be CSV. */
  public interface Tabular {}

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  private Format format = Format.TEXT;

  static final class Formats extends CompletionCandidates {
    Formats() {
      super(Stream.of(Format.values()));
    }
  }

  /** Refused here, before the command has changed anything. */
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      completionCandidates = Formats.class,
      description = "text (the default) or json; for status, history, repairs and report also csv.")
  void choose(String typed) {
    format =
        Word.find(Format.class, typed.toLowerCase(Locale.ROOT))
            .filter(chosen -> chosen != Format.CSV || command.userObject() instanceof Tabular)
            .orElseThrow(() ->
                new CommandLine.ParameterException(
                    command.commandLine(),
                    "This command's --output is text or json"
                        + (command.userObject() instanceof Tabular ? " or csv" : "")
                        + ", not '"
                        + typed
                        + "'."));
  }

  public boolean isText() {
    return format == Format.TEXT;
  }

  /** Prints the answer as JSON, or lets the caller tell it in words. */
  public void print(Object answer, Consumer<Terminal> asText) {
    if (format == Format.JSON) {
      command.commandLine().getOut().println(Json.pretty(answer));
    } else {
      asText.accept(terminal(command));
    }
  }

  public void print(Object answer, Stream<List<String>> rows, Consumer<Terminal> asText) {
    if (format == Format.CSV) {
      rows.map(Csv::row).forEach(command.commandLine().getOut()::print);
    } else {
      print(answer, asText);
    }
  }

  public static Terminal terminal(CommandSpec command) {
    return terminal(command.commandLine().getOut());
  }

  static Terminal terminal(PrintWriter out) {
    return new Terminal(
        out, isScreen() && requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty());
  }

  /** Whether a person is looking, at a terminal that can move its cursor. */
  static boolean isScreen() {
    return isTerminal() && !"dumb".equals(System.getenv("TERM"));
  }

  /** Whether both input and output are a terminal's. */
  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again when there is no terminal.
  public static boolean isTerminal() {
    var console = System.console();
    return console != null && console.isTerminal();
  }
}
