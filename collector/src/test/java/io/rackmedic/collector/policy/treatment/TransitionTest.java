package io.rackmedic.collector.policy.treatment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransitionTest {
  private static final Repair ATTEMPT =
      Repair.ordered("r1", "n1", new Action.Reboot(), List.of(), "boot", 1, Instant.EPOCH, "t1");
  private static final List<Phase> PHASES =
      Stream.concat(
              Stream.of(Treatment.Phase.values()).map(shown -> Phase.of(shown, null)),
              Stream.of(new Phase.Settling(ATTEMPT)))
          .toList();

  @Test
  void theManualDrawsEveryTransitionAndNoOther() throws IOException {
    assertThat(PHASES).hasSize(Phase.class.getPermittedSubclasses().length);
    var edges = new TreeSet<String>();
    for (Transition transition : Transition.values()) {
      for (Phase from : PHASES.stream().filter(transition::startsIn).toList()) {
        Phase to = transition.next(from, ATTEMPT);
        if (to.shown() != from.shown()) {
          edges.add(idOf(from) + " --> " + idOf(to));
        }
      }
    }

    String manual = Files.readString(Path.of("../docs/healing.md"));
    assertThat(Pattern.compile("\\w+ --> \\w+").matcher(manual).results().map(MatchResult::group))
        .containsExactlyInAnyOrderElementsOf(edges);
  }

  private static String idOf(Phase phase) {
    return phase.shown().word().replace('-', '_');
  }

  @Test
  void aTransitionRefusesAPhaseThatItDoesNotStartIn() {
    assertThatThrownBy(() -> Transition.RETURN.next(new Phase.Quarantined(), null))
        .hasMessage("RETURN does not start in QUARANTINED");
  }
}
