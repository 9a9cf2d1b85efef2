package io.rackmedic.cli.client;

import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.text.Hostlist;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic explain}. */
@Command(
    name = "explain",
    description =
        "Explain a node's state: what is wrong, what was tried, what it is waiting for, and how it"
            + " gets back into service.")
public final class ExplainCommand extends ClientCommand {
  private record Several(List<Explanation> explanations) {}

  @Parameters(paramLabel = "NODES", description = "A node, or a hostlist such as gpu[01-16].")
  String nodes;

  @Override
  public Integer call() {
    List<Explanation> explanations =
        Hostlist.expandSome(nodes).stream()
            .map(node -> api.get("nodes/" + node + "/explanation", Explanation.class))
            .toList();
    output.print(
        Hostlist.isName(nodes) ? explanations.getFirst() : new Several(explanations),
        terminal -> {
          tell(explanations.getFirst(), terminal);
          explanations.stream()
              .skip(1)
              .forEach(explanation -> {
                terminal.line("");
                tell(explanation, terminal);
              });
        });
    return 0;
  }

  private static void tell(Explanation explanation, Terminal terminal) {
    for (Explanation.Part part : explanation.parts()) {
      for (int line = 0; line < part.lines().size(); line++) {
        terminal.paragraph(
            new Span(line == 0 ? part.heading() : "", Terminal.Tone.STRONG),
            NodeText.MARGIN,
            part.lines().get(line));
      }
    }
  }
}
