package io.rackmedic.cli;

import io.rackmedic.core.text.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lists the commands in the help by the job that they are for. */
final class CommandGroups {
  private record Group(String heading, String commands) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "Try it, or look at one node with no collector", "demo check triage capture profile"),
          new Group(
              "See what is wrong", "status explain job incidents history repairs nodes report"),
          new Group("Answer a page", "approve reject repair return accept hold release automation"),
          new Group(
              "Maintain the fleet", "drain rollout test rma acknowledge fetch-capture forget"),
          new Group(
              "Run Rackmedic",
              "collector agent config notices token backup restore move-database replay simulate"
                  + " completion"));

  private CommandGroups() {}

  static void addTo(CommandLine root) {
    root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, _ -> "");
    root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandGroups::render);
  }

  /** The agent's package lacks the collector's commands. */
  private static String render(CommandLine.Help help) {
    var text = new StringBuilder();
    for (Group group : GROUPS) {
      var commands = new LinkedHashMap<String, CommandLine.Help>();
      Texts.words(group.commands()).stream()
          .filter(help.subcommands()::containsKey)
          .forEach(name -> commands.put(name, help.subcommands().get(name)));
      if (!commands.isEmpty()) {
        text.append(help.createHeading("%n" + group.heading() + ":%n"))
            .append(help.commandList(commands));
      }
    }
    return text.toString();
  }
}
