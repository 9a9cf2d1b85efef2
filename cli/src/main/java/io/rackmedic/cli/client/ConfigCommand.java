package io.rackmedic.cli.client;

import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.ExitCodes;
import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.spi.SettingsKind;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.Reload;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic config}. */
@Command(
    name = "config",
    description = "Check a settings file, or have the collector reload its own.",
    subcommands = {ConfigCommand.Check.class, ConfigCommand.ReloadNow.class})
public final class ConfigCommand implements Subcommand {
  @Override
  public Integer call() {
    throw new BadInputException("Give a subcommand: config check or config reload.");
  }

  @Command(
      name = "check",
      description =
          "List the mistakes in a settings file, and in the files that it names. Exits 64 if there"
              + " is one.")
  static final class Check implements Callable<Integer> {
    private record Checked(String file, String kind, List<String> mistakes) {}

    private record Result(List<Checked> files) {}

    @Parameters(
        arity = "0..*",
        hideParamSyntax = true,
        paramLabel = "[ROLE] [FILE...]",
        description =
            "ROLE is agent, collector or client; by default, the one in the file's name. With no"
                + " FILE, it checks the usual ones in /etc/rackmedic.")
    List<Path> files = new ArrayList<>();

    @Option(names = "--for", paramLabel = "ROLE", description = "The same as giving ROLE first.")
    @Nullable String program;

    @Mixin Output output = new Output();

    @Override
    public Integer call() {
      List<SettingsKind> kinds =
          ServiceLoader.load(SettingsKind.class).stream().map(ServiceLoader.Provider::get).toList();
      if (!files.isEmpty()
          && kinds.stream().anyMatch(kind -> files.getFirst().equals(Path.of(kind.name())))) {
        program = files.removeFirst().toString();
      }
      List<Checked> checked =
          (files.isEmpty() ? usualFiles(kinds) : files)
              .stream()
                  .map(file -> {
                    SettingsKind kind = kindOf(file, kinds);
                    return new Checked(file.toString(), kind.name(), kind.mistakesIn(file));
                  })
                  .toList();
      output.print(new Result(checked), terminal -> checked.forEach(each -> tell(each, terminal)));
      return checked.stream().allMatch(each -> each.mistakes().isEmpty()) ? 0 : ExitCodes.BAD_INPUT;
    }

    private List<Path> usualFiles(List<SettingsKind> kinds) {
      List<Path> usual =
          kinds.stream()
              .filter(kind -> program == null || kind.name().equals(program))
              .map(kind -> Path.of("/etc/rackmedic", kind.name() + ".yaml"))
              .filter(Files::exists)
              .toList();
      if (usual.isEmpty()) {
        throw new BadInputException(
            "There is no such settings file in /etc/rackmedic. Name the file.");
      }
      return usual;
    }

    private SettingsKind kindOf(Path file, List<SettingsKind> kinds) {
      List<SettingsKind> meant =
          kinds.stream()
              .filter(kind ->
                  program == null
                      ? String.valueOf(file.getFileName()).contains(kind.name())
                      : kind.name().equals(program))
              .toList();
      if (meant.size() != 1) {
        throw new BadInputException(
            "Say whose settings %s holds, as in 'config check agent FILE'. Here, choose from: %s."
                .formatted(
                    file, kinds.stream().map(SettingsKind::name).sorted().collect(joining(", "))));
      }
      return meant.getFirst();
    }

    private static void tell(Checked checked, Terminal terminal) {
      checked.mistakes().forEach(terminal::line);
      terminal.line(
          checked.mistakes().isEmpty()
              ? "%s has no mistake as the %s's settings.".formatted(checked.file(), checked.kind())
              : Texts.count(checked.mistakes().size(), "mistake") + " in " + checked.file() + ".");
    }
  }

  @Command(
      name = "reload",
      description =
          "Have the leading collector read its settings again, as SIGHUP does, and say what"
              + " changed. Exits 1 unless all of the file is then in force.")
  static final class ReloadNow extends ClientCommand {
    @Override
    public Integer call() {
      Reload reload = api.call("POST", "reloads", null, Reload.class);
      String told = reload.describe();
      output.print(
          reload,
          terminal ->
              terminal.line(told.substring(0, 1).toUpperCase(Locale.ROOT) + told.substring(1)));
      return reload.isWhole() ? 0 : 1;
    }
  }
}
