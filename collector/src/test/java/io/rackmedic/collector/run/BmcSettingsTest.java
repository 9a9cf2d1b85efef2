package io.rackmedic.collector.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BmcSettingsTest {
  private static final String IPMI =
      "{nodes: 'gpu[1-2]', protocol: ipmi, address: '{node}-bmc', user: ops, passwordFile: pw}";

  @TempDir private Path folder;

  private CollectorConfig read(String yaml) throws IOException {
    Files.writeString(folder.resolve("pw"), "hunter2\n");
    Path file = Files.writeString(folder.resolve("collector.yaml"), yaml);
    return CollectorSettings.config(
        Settings.gather(CollectorSettings.ALL, file, Map.of(), Map.of()), false);
  }

  @Test
  void byDefaultNoNodeHasABmc() throws IOException {
    assertThat(read("").rules().policy().site().withBmc()).isEmpty();
  }

  @Test
  void addressesComeFromTheNameOrFromAHostlistInItsOrder() throws IOException {
    String second =
        IPMI.replace("gpu[1-2]", "gpu[9-10]")
            .replace("'{node}-bmc'", "'10.1.0.[19-20]', port: 6230");
    assertThat(read("bmcs: [" + IPMI + ", " + second + "]").bmcs())
        .extractingByKeys("gpu2", "gpu9", "gpu10")
        .extracting(BmcLogin::address)
        .containsExactly("gpu2-bmc:623", "10.1.0.19:6230", "10.1.0.20:6230");
  }

  @Test
  void aReplayKnowsTheNodesWithoutThePasswordOrItsFile() throws IOException {
    PolicySettings recorded = read("bmcs: [" + IPMI + "]").rules().written();
    Files.delete(folder.resolve("pw"));
    assertThat(Json.write(recorded)).doesNotContain("hunter2");
    assertThat(FleetSettings.rules(recorded).policy().site().withBmc())
        .containsOnly("gpu1", "gpu2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {node}-bmc       | one-bmc                      | 1 host for 2 nodes
          {node}-bmc       | https://ops:hunter2@{node}   | no scheme, user or port
          {node}-bmc       | -o{node}                     | no scheme, user or port
          passwordFile: pw | password: hunter2            | unknown key 'password'
          passwordFile: pw | passwordFile: '{node}.pw'    | gpu1.pw: no such file
          passwordFile: pw | passwordFile: collector.yaml | on one line
          user: ops        | user: ops, cipherSuite: 0    | use 17
          user: ops        | user: ops, caFile: pw        | unknown key 'caFile'
          ipmi             | redfish                      | either 'caFile'
          ipmi             | redfish, caFile: pw          | holds no certificate
          gpu[1-2]'        | gpu[1-2]', port: 0           | from 1 to 65535
          "nodes: 'gpu[1-2]'," | ""                       | 'nodes' is missing
          """)
  void aMistakeIsNamedAndNoPasswordRepeated(String good, String bad, String complaint) {
    assertThatThrownBy(() -> read("bmcs:\n  - " + IPMI.replace(good, bad)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(complaint)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aNodeHasOneBmcAndALadderDoesNotListTheStep() {
    assertThatThrownBy(() -> read("bmcs: [" + IPMI + ", " + IPMI + "]"))
        .hasMessageContaining("gpu1 has a BMC in an earlier entry");
    assertThatThrownBy(() -> read("ladders: {port: {steps: [power-cycle]}}"))
        .hasMessageContaining("It follows each reboot");
  }
}
