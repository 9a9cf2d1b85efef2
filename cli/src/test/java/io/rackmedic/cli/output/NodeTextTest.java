package io.rackmedic.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NodeTextTest {
  private final StringWriter shown = new StringWriter();
  private final NodeText text = new NodeText(new Terminal(new PrintWriter(shown), false));

  @Test
  void whatANodeSaysCannotDriveTheTerminal() {
    text.findings(
        List.of(
            new Finding(
                "port-down",
                Severity.FAILED,
                "\033]0;owned\007",
                null,
                "a\033[2J\rb",
                "advice",
                "check")));
    assertThat(shown.toString()).doesNotContain("\033", "\007", "\r").contains("a?[2J b");
  }

  @Test
  void likeFindingsAreToldOnceAndTheWorstFirst() {
    var findings = new ArrayList<Finding>();
    findings.add(new Finding("a-note", Severity.INFO, "d", null, "evidence", "nothing", "check"));
    IntStream.range(10, 22)
        .forEach(port ->
            findings.add(
                new Finding(
                    "port-down",
                    Severity.FAILED,
                    "p" + port,
                    null,
                    "evidence",
                    "advice",
                    "check")));
    text.findings(findings);
    assertThat(shown.toString())
        .isEqualTo(
            """

            failed      port-down p10
                        evidence
              also on   p11, p12, p13, p14, p15, p16, p17 and 4 more
              to do     advice

            info        a-note d
                        evidence
              to do     nothing
            """);
  }
}
