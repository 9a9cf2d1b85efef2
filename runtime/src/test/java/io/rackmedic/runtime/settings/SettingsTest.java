package io.rackmedic.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Setting<String> NAME = new Setting<>("name", Value::text);
  private static final Setting<Duration> BACKOFF =
      new Setting<>("repairs.firstBackoff", Value::duration);
  private static final Setting<Set<String>> NODES = new Setting<>("nodes", Value::nodes);
  private static final Setting<List<Value>> RULES =
      new Setting<>("rules", value -> value.given().list());
  private static final List<Setting<?>> ALL = List.of(NAME, BACKOFF, NODES, RULES);

  @TempDir Path folder;

  private Settings read(byte[] file, Map<String, String> environment, Map<String, String> flags)
      throws IOException {
    return Settings.gather(ALL, Files.write(folder.resolve("a.yaml"), file), environment, flags);
  }

  @Test
  void variablesBeatTheFileAndFlagsBeatBoth() throws IOException {
    Settings settings =
        read(
            "name: file\nnodes: a\nrepairs:\n  firstBackoff: 1s".getBytes(UTF_8),
            Map.of(
                "RACKMEDIC_NAME",
                "variable",
                "RACKMEDIC_REPAIRS_FIRST_BACKOFF",
                "2s",
                "RACKMEDIC_UNRELATED",
                "x"),
            Map.of("--name", "flag"));
    assertThat(settings.require(NAME)).isEqualTo("flag");
    assertThat(settings.require(BACKOFF)).hasSeconds(2);
    assertThat(settings.require(NODES)).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "name: a~nmae: b | a.yaml:2: unknown key 'nmae'. Did you mean 'name'?",
        "repairs:~  first_backoff: 1s | a.yaml:2: repairs: unknown key 'first_backoff'. Did you"
            + " mean 'firstBackoff'?",
        "~~repairs:~  firstBackoff: 15 | a.yaml:4: repairs.firstBackoff: '15' is not a duration",
        "name: a~name: b | a.yaml:2: 'name' is given twice",
        "name: | a.yaml:1: name: a value is missing",
        "rules: | a.yaml:1: rules: a value is missing. Write [] for none",
        "rules:~- for: a~  steps: | a.yaml:3: rules.steps: a value is missing",
        "rules: &r [*r, null] | a.yaml:1: rules: a value is missing",
        "name: [a, b] | a.yaml:1: name: expected a single value",
        "repairs:~\tfirstBackoff: 1s | Indent with spaces",
        "nodes: [gpu[1-2]] | Put a hostlist with brackets in quotes",
        "just words | a.yaml:1: expected lines of the form 'key: value'"
      })
  void aMistakeNamesTheFileTheLineAndTheKey(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml.replace('~', '\n').getBytes(UTF_8), Map.of(), Map.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aMisspeltVariableIsNotPassedOver() {
    assertThatThrownBy(
            () -> read(new byte[0], Map.of("RACKMEDIC_REPAIR_FIRST_BACKOF", "1s"), Map.of()))
        .hasMessageEndingWith("Did you mean RACKMEDIC_REPAIRS_FIRST_BACKOFF?");
  }

  @Test
  void aMistakeInAVariableNamesIt() {
    assertThatThrownBy(
            () -> read(new byte[0], Map.of("RACKMEDIC_REPAIRS_FIRST_BACKOFF", "soon"), Map.of()))
        .hasMessageStartingWith("RACKMEDIC_REPAIRS_FIRST_BACKOFF: 'soon' is not a duration");
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "windows-1252, false"
  })
  void filesAreReadAsEditorsSaveThem(String charset, boolean mark) throws IOException {
    Settings settings =
        read(
            ((mark ? "\ufeff" : "") + "---\r\n# café\r\nname: 12.10  \r\nnodes:\r\n- a[1-2]\r\n")
                .getBytes(Charset.forName(charset)),
            Map.of(),
            Map.of());
    assertThat(settings.require(NAME)).isEqualTo("12.10");
    assertThat(settings.require(NODES)).containsExactlyInAnyOrder("a1", "a2");
  }

  @Property(seed = "4", tries = 2000)
  void anyYamlGivesValuesOrAClearError(@ForAll("yamlLike") String yaml) {
    try {
      Value.ofDocument("f", yaml).mapping().values().forEach(Value::nodes);
    } catch (BadInputException e) {
      assertThat(e).hasMessageStartingWith("f");
    }
  }

  @Provide
  Arbitrary<String> yamlLike() {
    return Arbitraries.of(
            "a", ": ", "\n", " ", "- ", "[", "]", "{", "}", "&x ", "*x", "<<", "!!", "'", "\"",
            "\\", "|", "? ", "---", "\0")
        .list()
        .ofMaxSize(12)
        .map(parts -> String.join("", parts));
  }
}
