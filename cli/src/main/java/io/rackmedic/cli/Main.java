package io.rackmedic.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Logging;
import io.rackmedic.runtime.process.UnavailableException;
import io.rackmedic.runtime.process.Version;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Logging.install();

    var out = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
    var err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
    try {
      System.exit(run(out, err, args));
    } catch (LinkageError | VirtualMachineError e) {
      // Left alone, the JVM would exit 1, which means "degraded".
      System.exit(failed(e, err));
    }
  }

  /** Runs one command line and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine rackmedic = commandLine(args);
    int exitCode =
        rackmedic
            .setOut(out)
            .setErr(err)
            .setParameterExceptionHandler((mistake, _) -> badUsage(mistake, err))
            .setExecutionExceptionHandler((error, _, _) -> failed(error, err))
            .execute(args);
    out.flush();
    err.flush();
    return exitCode;
  }

  /** With no arguments, it has every command. */
  public static CommandLine commandLine(String... args) {
    var rackmedic = new CommandLine(new Root());
    subcommands(args).forEach(rackmedic::addSubcommand);
    if (args.length == 0 || Stream.of(args).anyMatch(List.of("-h", "--help")::contains)) {
      Examples.addTo(rackmedic);
      CommandGroups.addTo(rackmedic);
    }
    return rackmedic.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }

  /** Only the one asked for, if it exists: building a command's model takes time. */
  private static List<Subcommand> subcommands(String[] args) {
    List<ServiceLoader.Provider<Subcommand>> all =
        ServiceLoader.load(Subcommand.class).stream()
            .sorted(Comparator.comparing(Main::nameOf))
            .toList();
    var asked =
        all.stream().filter(each -> args.length > 0 && nameOf(each).equals(args[0])).toList();
    return (asked.isEmpty() ? all : asked).stream().map(ServiceLoader.Provider::get).toList();
  }

  private static String nameOf(ServiceLoader.Provider<Subcommand> provider) {
    return requireNonNull(provider.type().getAnnotation(Command.class)).name();
  }

  private static int badUsage(CommandLine.ParameterException mistake, PrintWriter err) {
    err.println("rackmedic: " + Texts.printable(String.valueOf(mistake.getMessage())));
    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, err);
    err.println("Try '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return ExitCodes.BAD_INPUT;
  }

  private static int failed(Throwable error, PrintWriter err) {
    if (error instanceof BadInputException || error instanceof UnavailableException) {
      err.println("rackmedic: " + Texts.printable(String.valueOf(error.getMessage())));
      return error instanceof BadInputException ? ExitCodes.BAD_INPUT : ExitCodes.UNAVAILABLE;
    }
    err.println("rackmedic: internal error. Please report it with what follows.");
    error.printStackTrace(err);
    return ExitCodes.INTERNAL_ERROR;
  }

  @Command(name = "rackmedic", description = "Keeps the nodes of a GPU cluster fit for jobs.")
  private static final class Root implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        scope = CommandLine.ScopeType.INHERIT,
        description = "Show this help.")
    @SuppressWarnings("UnusedVariable") // picocli acts on it.
    boolean help;

    @Option(names = "--version", description = "Show the version.")
    boolean version;

    @Override
    public Integer call() {
      if (version) {
        spec.commandLine().getOut().println("rackmedic " + Version.current());
        return 0;
      }
      spec.commandLine().usage(spec.commandLine().getErr());
      return ExitCodes.BAD_INPUT;
    }
  }
}
