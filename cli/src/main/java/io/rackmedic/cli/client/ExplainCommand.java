package io.rackmedic.cli.client;

import io.rackmedic.cli.output.NodeText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.text.Hostlist;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic explain}. */
@Command(
    name = "explain",
    description =
        "Tell a node's story: the evidence, the rule, what was tried, what it waits for, and what"
            + " would bring it back.")
public final class ExplainCommand extends ClientCommand {
  @Parameters(paramLabel = "NODE")
  String node;

  @Override
  public Integer call() {
    Explanation story =
        api.get("nodes/" + Hostlist.requireName(node) + "/explanation", Explanation.class);
    output.print(
        story,
        terminal ->
            story
                .parts()
                .forEach(part ->
                    IntStream.range(0, part.lines().size())
                        .forEach(line ->
                            terminal.paragraph(
                                new Span(line == 0 ? part.heading() : "", Terminal.Tone.STRONG),
                                NodeText.MARGIN,
                                part.lines().get(line)))));
    return 0;
  }
}
