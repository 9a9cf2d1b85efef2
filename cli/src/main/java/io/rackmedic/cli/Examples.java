package io.rackmedic.cli;

import io.rackmedic.runtime.settings.TextFiles;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The examples at the end of each command's help. */
public final class Examples {
  /** What it is for, and what follows {@code rackmedic}. */
  public record Example(String purpose, String arguments) {}

  private static final List<String> FIRST_STEPS =
      List.of("demo", "check", "status --watch", "explain gpu07");

  private Examples() {}

  public static List<Example> all() {
    return TextFiles.resource(Examples.class, "examples.txt")
        .lines()
        .map(line -> line.split(" \\| ", 2))
        .map(parts -> new Example(parts[0], parts[1]))
        .toList();
  }

  static void addTo(CommandLine root) {
    List<Example> all = all();
    show(root, all.stream().filter(example -> FIRST_STEPS.contains(example.arguments())));
    addBelow(root, "", all);
  }

  private static void addBelow(CommandLine parent, String prefix, List<Example> all) {
    parent
        .getSubcommands()
        .forEach((name, command) -> {
          show(
              command,
              all.stream()
                  .filter(example -> (example.arguments() + " ").startsWith(prefix + name + " ")));
          addBelow(command, prefix + name + " ", all);
        });
  }

  private static void show(CommandLine command, Stream<Example> examples) {
    command
        .getCommandSpec()
        .usageMessage()
        .width(100)
        .footerHeading("%nExamples:%n")
        .footer(
            examples
                .flatMap(example ->
                    Stream.of("  # " + example.purpose(), "  rackmedic " + example.arguments()))
                .toArray(String[]::new));
  }
}
