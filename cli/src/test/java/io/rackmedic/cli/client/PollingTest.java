package io.rackmedic.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.runtime.process.UnavailableException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PollingTest {
  private int asked;

  private String answerAfter(int failures) {
    if (asked++ < failures) {
      throw new UnavailableException("no answer", null);
    }
    return "answer";
  }

  @Test
  void itBearsOnlySoManyFailuresInARow() throws InterruptedException {
    var polling = new Polling(Duration.ZERO, 2);
    assertThat(polling.next(() -> answerAfter(2))).isEqualTo("answer");
    asked = 0;
    assertThatThrownBy(() -> polling.next(() -> answerAfter(3))).hasMessage("no answer");
  }
}
