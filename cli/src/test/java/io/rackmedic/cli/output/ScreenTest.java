package io.rackmedic.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScreenTest {
  @Test
  void whatDoesNotFitIsCountedAndTheTallyStays() {
    assertThat(Screen.fitted(List.of("head", "a", "b", "c", "d", "tally"), 4))
        .containsExactly("head", "a", "... and 3 more lines", "tally");
  }
}
