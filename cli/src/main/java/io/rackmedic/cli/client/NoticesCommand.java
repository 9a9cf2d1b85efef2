package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.core.api.SettingsView;
import io.rackmedic.core.text.BadInputException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code rackmedic notices}. */
@Command(
    name = "notices",
    description =
        "Show the webhooks that are told of drains, repairs and returns, and whether they take"
            + " their messages.")
public final class NoticesCommand extends ClientCommand {
  private static final String NONE = "The collector's settings name no receiver under 'notices'.";

  @Option(names = "--test", description = "Send each a message now. Exits 1 unless all take it.")
  boolean test;

  @Override
  public Integer call() {
    return test ? test() : list();
  }

  private int test() {
    SettingsView.Tested result = api.call("POST", "notices/tests", null, SettingsView.Tested.class);
    if (result.receivers().isEmpty()) {
      throw new BadInputException(NONE);
    }
    output.print(
        result,
        terminal ->
            result
                .receivers()
                .forEach(name ->
                    terminal.line(
                        name
                            + ": "
                            + result.problems().getOrDefault(name, "it took the message"))));
    return result.problems().isEmpty() ? 0 : 1;
  }

  private int list() {
    SettingsView settings = api.get("settings", SettingsView.class);
    output.print(
        Map.of("receivers", settings.receivers()),
        terminal -> {
          if (settings.receivers().isEmpty()) {
            terminal.line(NONE);
          } else {
            terminal.table(
                "NAME FORMAT LAST-SENT PROBLEM",
                settings.receivers().stream().map(NoticesCommand::row).toList());
          }
        });
    return 0;
  }

  private static List<Terminal.Span> row(SettingsView.Receiver receiver) {
    return Terminal.Span.row(
        receiver.name(),
        receiver.format(),
        receiver.lastSentAt() == null ? "-" : FleetText.time(receiver.lastSentAt()),
        requireNonNullElse(receiver.problem(), "-"));
  }
}
