package io.rackmedic.collector.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectorSettingsKindTest {
  @TempDir Path folder;

  private List<String> mistakesIn(String yaml) throws IOException {
    return new CollectorSettingsKind()
        .mistakesIn(Files.writeString(folder.resolve("c.yaml"), yaml)).stream()
            .map(mistake -> mistake.replace(folder + "/", ""))
            .toList();
  }

  @Test
  void eachMistakeIsListedOnceAndNoneIsMadeUp() throws IOException {
    Files.writeString(folder.resolve("p.yaml"), "gpu: {cuont: 8}");
    Files.writeString(folder.resolve("hook"), "hooks.example.org/T0/SECRET");
    List<String> mistakes =
        mistakesIn(
            """
            automaton: auto
            silence: soon
            repairs:
              maxFailures: many
              backof: 1m
            overrides:
              - {nodes: n1, automation: never}
              - {nodes: 'n[', automation: auto, colour: red}
            profiles: [{file: p.yaml}]
            notices: [{name: ops, urlFile: hook}]
            keepHistory: 30d
            """);

    assertThat(mistakes)
        .extracting(mistake -> mistake.replaceFirst(": .*", ""))
        .containsExactlyInAnyOrder(
            "c.yaml:1",
            "c.yaml:2",
            "c.yaml:4",
            "c.yaml:5",
            "c.yaml:7",
            "c.yaml:8",
            "c.yaml:8",
            "p.yaml:1",
            "c.yaml:10");
    assertThat(mistakes).noneMatch(mistake -> mistake.contains("SECRET"));
  }

  @Test
  void oneMistakeInAListHidesNoOtherAndAnAddressIsNeverRepeated() throws IOException {
    Files.writeString(folder.resolve("p.yaml"), "gpu: {cuont: 8}");
    List<String> mistakes =
        mistakesIn(
            """
            profiles:
              - {file: a.yaml}
              - {file: p.yaml}
              - {file: b.yaml}
            notices:
              - name: chat
                format: slak
                urlFile: "https://hooks.example.org/SECRET"
                events: [drain]
            """);

    assertThat(mistakes)
        .extracting(mistake -> mistake.replaceFirst(": .*", ""))
        .containsExactlyInAnyOrder(
            "c.yaml:2", "p.yaml:1", "c.yaml:4", "c.yaml:7", "c.yaml:8", "c.yaml:9");
    assertThat(String.join(" ", mistakes)).doesNotContain("SECRET").contains("mean 'draining'?");
  }

  @Test
  void checksAcrossKeysAndBrokenYamlCountToo() throws IOException {
    assertThat(
            mistakesIn(
                "databasePasswordFile: x\noverrides: [{labels: {rack: r1}, automation: auto}]"))
        .hasSize(2);
    assertThat(mistakesIn("a: [")).singleElement().asString().contains("not valid YAML");
    assertThat(mistakesIn("ladders: &a {x: *a}")).isNotEmpty();
    assertThat(mistakesIn("automation: auto")).isEmpty();
  }
}
