package io.rackmedic.cli.client;

import io.rackmedic.cli.output.RolloutText;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.ProfileFile;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic rollout}. */
@Command(
    name = "rollout",
    description =
        "Upgrade nodes a few at a time, idle ones first: drain, run your script, reboot, check,"
            + " test and return. It begins with a canary and halts when a node fails.",
    subcommands = {
      RolloutCommand.ListAll.class,
      RolloutCommand.Show.class,
      RolloutCommand.Pause.class,
      RolloutCommand.Resume.class,
      RolloutCommand.Cancel.class
    })
public final class RolloutCommand extends RolloutFollower {
  @Parameters(arity = "0..1", paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  @Nullable String nodes;

  @Option(
      names = "--script",
      paramLabel = "NAME",
      description = "A root-owned script in /etc/rackmedic/scripts on each node.")
  @Nullable String script;

  @Option(
      names = "--deadline",
      paramLabel = "DURATION",
      description = "For how long the script may run before it is killed. Default: 30m.")
  @Nullable String deadline;

  @Option(names = "--reboot", description = "Reboot each node, after the script if there is one.")
  boolean reboot;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "What each node must have afterwards, such as the new driver.")
  @Nullable Path profile;

  @Option(
      names = "--at-once",
      paramLabel = "N",
      description =
          "How many nodes at a time, within the limit on nodes out of service. Default: 4.")
  @Nullable Integer atOnce;

  @Option(
      names = "--canaries",
      paramLabel = "N",
      description = "How many nodes must pass before the others begin. Default: 1.")
  @Nullable Integer canaries;

  @Option(
      names = "--canary-for",
      paramLabel = "DURATION",
      description = "For how long the canaries must then stay well in service. Default: 0.")
  @Nullable String canaryFor;

  @Option(
      names = "--allow-failures",
      paramLabel = "N",
      description = "How many nodes may fail, after the canaries, without a halt. Default: 0.")
  @Nullable Integer allowedFailures;

  @Option(
      names = "--window",
      paramLabel = "HOURS",
      description =
          "When nodes may begin, as in 22:00-06:00 or 'Sat,Sun 08:00-18:00', in this machine's time"
              + " zone.")
  @Nullable String window;

  @Option(names = "--dry-run", description = "Show the plan, and change nothing.")
  boolean dryRun;

  @Override
  public Integer call() throws InterruptedException {
    if (nodes == null) {
      throw new BadInputException(
          "Name the nodes, or give a subcommand: list, show, pause, resume or cancel.");
    }
    var request =
        new RolloutRequest(
            nodes,
            script,
            deadline,
            reboot,
            profile == null ? null : ProfileFile.checkedText(profile),
            atOnce,
            canaries,
            canaryFor,
            allowedFailures,
            window,
            window == null ? null : ZoneId.systemDefault().getId(),
            dryRun);
    return show(api.call("POST", "rollouts", request, Rollout.class));
  }

  /** An option before the subcommand, even --url, would go to 'rollout' and be ignored. */
  private static void requireNothingBefore(CommandSpec subcommand) {
    if (!subcommand.parent().commandLine().getParseResult().matchedArgs().isEmpty()) {
      throw new BadInputException(
          "Put '" + subcommand.name() + "' straight after 'rollout', and its options after that.");
    }
  }

  @Command(name = "list", description = "List the latest rollouts.")
  static final class ListAll extends ClientCommand {
    @Override
    public Integer call() {
      requireNothingBefore(spec);
      Rollout.Page page = api.get("rollouts", Rollout.Page.class);
      output.print(page, terminal -> new RolloutText(terminal).list(page.rollouts()));
      return 0;
    }
  }

  /** A command about one rollout. */
  abstract static class OfOne extends RolloutFollower {
    @Parameters(
        arity = "0..1",
        paramLabel = "ID",
        description = "Default: the one that has not ended, or else the latest.")
    @Nullable String id;

    final String path() {
      requireNothingBefore(spec);
      if (id != null) {
        return "rollouts/" + ApiClient.encode(id);
      }
      List<Rollout.Summary> all = api.get("rollouts", Rollout.Page.class).rollouts();
      List<String> open =
          all.stream().filter(each -> each.endedAt() == null).map(Rollout.Summary::id).toList();
      if (all.isEmpty() || open.size() > 1) {
        throw new BadInputException(
            all.isEmpty()
                ? "There has been no rollout."
                : "Name one of: " + String.join(", ", open) + ".");
      }
      return "rollouts/" + ApiClient.encode(open.isEmpty() ? all.getFirst().id() : open.getFirst());
    }

    final int change(Rollout.Verb verb) throws InterruptedException {
      return show(api.call("POST", path(), new Rollout.Change(verb), Rollout.class));
    }
  }

  @Command(name = "show", description = "Show a rollout's progress.")
  static final class Show extends OfOne {
    @Override
    public Integer call() throws InterruptedException {
      return show(api.get(path(), Rollout.class));
    }
  }

  @Command(
      name = "pause",
      description =
          "Begin no further node. Those that still wait for their jobs go back into service, and"
              + " the others are finished.")
  static final class Pause extends OfOne {
    @Override
    public Integer call() throws InterruptedException {
      return change(Rollout.Verb.PAUSE);
    }
  }

  @Command(
      name = "resume",
      description =
          "Go on after a pause or a halt. After a halt, a node that has failed is tried again once"
              + " it is back in service.")
  static final class Resume extends OfOne {
    @Override
    public Integer call() throws InterruptedException {
      return change(Rollout.Verb.RESUME);
    }
  }

  @Command(name = "cancel", description = "As pause, but for good. Nothing is undone.")
  static final class Cancel extends OfOne {
    @Override
    public Integer call() throws InterruptedException {
      return change(Rollout.Verb.CANCEL);
    }
  }
}
