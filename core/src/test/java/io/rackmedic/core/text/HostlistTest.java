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

class HostlistTest {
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
