package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.CompletionCandidates;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic automation}. */
@Command(
    name = "automation",
    description =
        "Show the level of automation, or stop or resume all of it. While it is stopped nothing is"
            + " drained, repaired or returned unless an operator orders it.")
public final class AutomationCommand extends ClientCommand {
  private enum Verb implements Word {
    STOP,
    RESUME
  }

  static final class Verbs extends CompletionCandidates {
    Verbs() {
      super(Stream.of(Verb.values()));
    }
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "VERB",
      completionCandidates = Verbs.class,
      description = "stop or resume.")
  @Nullable String verb;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "The reason, which is shown to other operators.")
  String reason = "";

  @Override
  public Integer call() {
    AutomationSwitch state =
        verb == null
            ? api.get("automation", AutomationSwitch.class)
            : api.call(
                "POST",
                "automation",
                new Requests.Switching(Word.parse(Verb.class, verb) == Verb.STOP, reason, null),
                AutomationSwitch.class);
    output.print(
        state,
        terminal -> {
          terminal.line(FleetText.automation(state));
          if (state.level() != null) {
            terminal.line(describe(state.level(), requireNonNullElse(state.overrides(), 0)));
          }
        });
    return 0;
  }

  private static String describe(Automation level, int overrides) {
    String meaning =
        switch (level) {
          case OBSERVE -> "repairs are only shown";
          case ASSIST ->
              "harmless repairs run, and drains and other repairs wait for your approval";
          case CONTAIN -> "failed nodes are drained, and disruptive repairs wait for your approval";
          case AUTO -> "nodes are drained and repaired within the limits";
        };
    return "Its level is %s: %s.%s"
        .formatted(
            level.word(),
            meaning,
            overrides == 0
                ? ""
                : " The settings have " + Texts.count(overrides, "override") + " of that.");
  }
}
