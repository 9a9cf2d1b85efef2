package io.rackmedic.agent.cable;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The samples are model-written, after the sources of mstflint and ethtool. */
class LinkOutputTest {
  private static final String TEXT =
      """
      Operational Info
      ----------------
      State                           : \u001b[32mActive\u001b[0m
      Physical state                  : LinkUp
      Speed                           : IB-NDR

      Physical Counters and BER Info
      ------------------------------
      Time Since Last Clear [Min]     : 911.4
      Effective Physical Errors       : 88123
      Effective Physical BER          : 4E-12
      Raw Physical Errors Per Lane    : 10,20,30,40
      Link Down Counter               : 2

      Module Info
      -----------
      Cable Technology                : 850 nm VCSEL
      Vendor Name                     : ACME
      Vendor Part Number              : X-400
      Vendor Serial Number            : A1B2C3
      Temperature [C]                 : 48 [-10..80]
      Rx Power Current [dBm]          : -1.5,-10.25,-2,-1 [-9.914..6.999]
      Tx Power Current [dBm]          : 0,0,0,0 [0..0]
      """;

  private static List<String> judged(LinkReading link) {
    return CableRules.judge("mlx5_0/1", link).stream()
        .map(finding -> finding.severity().word() + " " + finding.kind())
        .toList();
  }

  @Test
  void mlxlinksText() {
    LinkReading link = MlxlinkOutput.parse(TEXT).orElseThrow();

    assertThat(link.cable()).isEqualTo(new Cable("ACME", "X-400", "A1B2C3"));
    assertThat(link.errors()).isEqualTo(new LinkReading.Errors(88_123, 100.0, 2.0, 4e-12));
    assertThat(link.receive().limits()).isEqualTo(new Level.Limits(-9.914, 6.999));
    assertThat(link.transmit()).isEqualTo(Level.NONE);
    assertThat(judged(link)).containsExactly("degraded cable-light", "info cable-errors");
  }

  @Test
  void aLinkThatIsDownAndActiveCopperHaveNoLightToJudge() {
    assertThat(judged(MlxlinkOutput.parse(TEXT.replace("Active", "Polling")).orElseThrow()))
        .isEmpty();
    assertThat(
            MlxlinkOutput.parse(TEXT.replace("850 nm VCSEL", "Copper cable with linear equalizers"))
                .orElseThrow()
                .receive())
        .isEqualTo(Level.NONE);
  }

  @Test
  void jsonAfterAnErrorAndWithASectionMissing() {
    String output =
        """
        -W- something {went} wrong
        {"result": {"output": {
           "Operational Info": {"State": "Active", "Physical state": "ETH_AN_FSM_ENABLE"},
           "Physical Counters and BER Info": {"Effective Physical Errors": "0",
             "Effective Physical BER": "15E-255",
             "Raw Physical Errors Per Lane": {"values": ["7", "8"]}}}},
         "status": {"code": 1, "message": "Showing Module Info via PDDR raised an exception"}}
        """;
    LinkReading link = MlxlinkOutput.parse(output).orElseThrow();

    assertThat(link.errors()).isEqualTo(new LinkReading.Errors(0, 15.0, null, 0.0));
    assertThat(link.cable()).isNull();
    assertThat(judged(link)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\u001b[31m \n\u001b[0m ",
        "{\"result\": null, \"status\": {\"code\": 1, \"message\": \"No such device\"}}",
        "{\"result\": {\"output\": \"no cable\"}}",
        "{\"result\": {\"output\": {\"Operational Info\": {\"State\": \"Act",
        "CA 'mlx5_0'\n\tState: Active\n\tPhysical state: LinkUp\n\tRate: 400"
      })
  void whatDescribesNoPortIsNoReading(String output) {
    assertThat(MlxlinkOutput.parse(output)).isEmpty();
    assertThat(EthtoolOutput.parse(output, output)).isEmpty();
  }

  @Test
  void ethtoolOnAnSfp() {
    String module =
        """
        \tIdentifier                                : 0x03 (SFP)
        \tVendor SN                                 : S77
        \tLaser output power                        : 0.0400 mW / -13.98 dBm
        \tReceiver signal average optical power     : 0.5000 mW / -3.01 dBm
        \tLaser output power low alarm              : On
        \tLaser output power high alarm threshold   : 1.5849 mW / 2.00 dBm
        \tLaser output power low alarm threshold    : 0.1000 mW / -10.00 dBm
        """;
    LinkReading link = EthtoolOutput.parse(module, "").orElseThrow();

    assertThat(link.receive()).isEqualTo(new Level(List.of(-3.01), null));
    assertThat(CableRules.judge("mlx5_0/1", link))
        .extracting(Finding::evidence)
        .containsExactly(
            "lane 1 transmits -14.0 dBm, outside the module's limits of -10.0 to 2.0 dBm");
  }

  @Test
  void ethtoolOnAModuleThatHasNoLimitsAndADarkLane() {
    String module =
        """
        \tIdentifier                                : 0x18 (QSFP-DD)
        \tModule temperature                        : 0.00 degrees C / 32.00 degrees F
        \tRcvr signal avg optical power (Channel 1) : 0.8000 mW / -0.97 dBm
        \tRcvr signal avg optical power (Channel 2) : 0.0000 mW / -inf dBm
        \tLaser rx power high alarm threshold       : 0.0000 mW / -inf dBm
        \tLaser rx power low alarm threshold        : 0.0000 mW / -inf dBm
        """;
    LinkReading link = EthtoolOutput.parse(module, "").orElseThrow();

    assertThat(link.receive()).isEqualTo(new Level(List.of(-0.97, -40.0), null));
    assertThat(link.temperature().values()).isEmpty();
    assertThat(judged(link)).isEmpty();
  }
}
