package io.rackmedic.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gpu[001-003,010],login1 | gpu001 gpu002 gpu003 gpu010 login1",
        "rack[0-1]_n[9-10] | rack0_n9 rack0_n10 rack1_n9 rack1_n10",
        "a, b  a,,c | a b c",
        "n[08-10].ib | n08.ib n09.ib n10.ib"
      })
  void hostlistsExpandAsSlurmsDo(String hostlist, String names) {
    assertThat(Hostlist.expand(hostlist)).containsExactlyElementsOf(Texts.words(names));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gpu[1-3 | no ']'",
        "gpu[3-1] | backwards",
        "gpu[a] | not a number",
        "gpu;rm | not a node name",
        "-x | not a node name",
        "n[0-999999999] | at most",
        "[0-999][0-999] | at most"
      })
  void badHostlistsNameTheirFault(String hostlist, String fault) {
    assertThatThrownBy(() -> Hostlist.expand(hostlist))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(fault);
  }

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
    assertThatThrownBy(() -> Address.parse("head01:99999")).isInstanceOf(BadInputException.class);
  }

  @Property(seed = "1", tries = 500)
  void printableTextHasNoControlCharacters(@ForAll String text) {
    assertThat(Texts.printable(text + "\033[2J\r\n\u009b"))
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
  }

  @Property(seed = "2", tries = 2000)
  void aHostlistGivesValidNamesOrAClearError(@ForAll("hostlistLike") String text) {
    try {
      assertThat(Hostlist.expand(text)).allMatch(Hostlist::isName);
    } catch (BadInputException e) {
      assertThat(e).message().isNotBlank();
    }
  }

  @Provide
  Arbitrary<String> hostlistLike() {
    return Arbitraries.strings().withChars("n019[]-, .").ofMaxLength(14);
  }

  @Test
  void namesAreCompressedAsSlurmWritesThem() {
    assertThat(
            Hostlist.compress(List.of("gpu010", "gpu001", "gpu002", "login", "n9", "n10", "r1n1")))
        .isEqualTo("gpu[001-002,010],login,n[9-10],r1n1");
  }

  @Property(seed = "4", tries = 300)
  void compressingAndExpandingGivesTheSameNames(@ForAll("names") Set<String> names) {
    assertThat(Hostlist.expand(Hostlist.compress(names))).isEqualTo(names);
  }

  @Provide
  Arbitrary<Set<String>> names() {
    return Arbitraries.strings()
        .withChars("n0019")
        .ofMinLength(1)
        .ofMaxLength(4)
        .set()
        .ofMaxSize(60);
  }
}
