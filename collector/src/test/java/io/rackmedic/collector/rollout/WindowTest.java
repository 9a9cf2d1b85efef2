package io.rackmedic.collector.rollout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.text.BadInputException;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest {
  /** 2026-03-06 is a Friday, and Berlin's clocks go forward on the 29th. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "22:00-06:00 | UTC | 2026-03-06T05:59:59Z | true | 2026-03-06T22:00:00Z",
        "22:00-06:00 | UTC | 2026-03-06T06:00:00Z | false | 2026-03-06T22:00:00Z",
        "Mon-Fri 22:00-06:00 | UTC | 2026-03-07T03:00:00Z | true | 2026-03-09T22:00:00Z",
        "Mon-Fri 22:00-06:00 | UTC | 2026-03-09T03:00:00Z | false | 2026-03-09T22:00:00Z",
        "saturday, Sun 0:00-24:00 | UTC | 2026-03-08T23:59:00Z | true | 2026-03-14T00:00:00Z",
        "Fri-Mon 09:00-10:00 | Europe/Berlin | 2026-03-08T08:30:00Z | true | 2026-03-09T08:00:00Z",
        "Sun 02:30-04:00 | Europe/Berlin | 2026-03-28T12:00:00Z | false | 2026-03-29T01:30:00Z"
      })
  void itOpensAndCloses(String text, String zone, Instant now, boolean open, Instant next) {
    Window window = Window.parse(text, zone);
    assertThat(window.isOpen(now)).isEqualTo(open);
    assertThat(window.nextOpening(now).toInstant()).isEqualTo(next);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "night",
        "25:00-01:00",
        "22-06",
        "Mo 01:00-02:00",
        ", 01:00-02:00",
        "Mon- 01:00-02:00"
      })
  void anythingElseIsRefused(String text) {
    assertThatThrownBy(() -> Window.parse(text, null)).isInstanceOf(BadInputException.class);
  }
}
