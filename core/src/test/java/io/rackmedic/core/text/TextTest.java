package io.rackmedic.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({"90s, 1m30s", "15 min, 15m", "1h30m, 1h30m", "1.5H, 1h30m", "2 days, 2d", "0, 0s"})
  void durationsAreReadAsPeopleWriteThem(String typed, String shown) {
    assertThat(Durations.format(Durations.parse(typed))).isEqualTo(shown);
  }

  @ParameterizedTest
  @ValueSource(strings = {"15", "", "m", "-5s", "5 fortnights", "5s!", "999999999w"})
  void aDurationIsNeverGuessed(String typed) {
    assertThatThrownBy(() -> Durations.parse(typed)).isInstanceOf(BadInputException.class);
  }

  @Test
  void addressesNeedAPort() {
    assertThat(Address.parse("[::1]:80")).isEqualTo(new Address("::1", 80)).hasToString("[::1]:80");
    assertThat(Address.parse(":9478")).isEqualTo(new Address("0.0.0.0", 9478));
    assertThatThrownBy(() -> Address.parse("head01")).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> Address.parse("head01:99999")).isInstanceOf(BadInputException.class);
  }

  @Property(seed = "1", tries = 500)
  void printableTextHasNoControlCharacters(@ForAll String text) {
    assertThat(Texts.printable(text + "\033[2J\r\n\u009b"))
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
  }

  @Test
  void aTimeoutIsToldInWordsAndNotByItsClass() {
    assertThat(Texts.reason(new CompletionException(new TimeoutException())))
        .isEqualTo("timed out");
    assertThat(Texts.reason(new TimeoutException("no answer in 5s"))).isEqualTo("no answer in 5s");
  }
}
