package io.rackmedic.collector.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.BadInputException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyTest {
  private static final String FABRIC =
      """
      #
      # Topology file: generated on Thu Jan  1 00:00:00 2026
      #

      vendid=0x2c9
      switchguid=0x1070fd0300aa0001(1070fd0300aa0001)
      Switch\t41 "S-1070fd0300aa0001"\t\t# "MF0;leaf01:MQM8700/U1" enhanced port 0 lid 2 lmc 0
      [3]\t"H-0c42a10300bb0010"[1](c42a10300bb0010) \t\t# "gpu01 mlx5_0" lid 5 4xHDR
      [40]\t"S-1070fd0300aa0002"[40]\t\t# "Quantum Mellanox Technologies" lid 3 4xHDR

      caguid=0xc42a10300bb0010
      Ca\t2 "H-0c42a10300bb0010"\t\t# "gpu01 mlx5_0"
      [1](c42a10300bb0010) \t"S-1070fd0300aa0001"[3]\t\t# lid 5 lmc 0 "MF0;leaf01:MQM8700/U1" lid 2 4xHDR
      [2](c42a10300bb0011) \t"S-1070fd0300aa0002"[17]\t\t# lid 6 lmc 0 "Quantum Mellanox Technologies" lid 3 4xHDR

      Switch\t41 "S-1070fd0300aa0002"\t\t# "Quantum Mellanox Technologies" base port 0 lid 3 lmc 0
      [1]\t"S-1070fd0300aa0001"[39]\t\t# "MF0;leaf01:MQM8700/U1" lid 2 4xHDR
      """;

  private static Port port(String guid, int number) {
    return new Port(
        "mlx5_0", number, "ACTIVE", null, null, "InfiniBand", null, null, null, null, guid, null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void eachPortOfAnAdapterHasItsOwnFarEnd(String lineEnd) {
    var topology = new Topology(Topology.cablesOf(FABRIC.replace("\n", lineEnd)), Map.of());

    assertThat(topology.cables()).as("cables between switches are left out").hasSize(2);
    assertThat(topology.farEnd(port("0c42:a103:00bb:0010", 1)))
        .contains(new Topology.FarEnd("MF0;leaf01:MQM8700/U1 (0x1070fd0300aa0001)", 3));
    assertThat(topology.farEnd(port("0C42:A103:00BB:0010", 2)))
        .contains(new Topology.FarEnd("Quantum Mellanox Technologies (0x1070fd0300aa0002)", 17));
    assertThat(topology.farEnd(port("0c42:a103:00bb:0020", 1))).isEmpty();
    assertThat(topology.farEnd(port(null, 1))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "ibwarn: [71] mad_rpc_open_port: can't open UMAD port",
        "SwitchName=s1 Nodes=n1"
      })
  void whatIsNotFromIbnetdiscoverIsRefused(String text) {
    assertThatThrownBy(() -> Topology.cablesOf(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("ibnetdiscover");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void slurmsLeafSwitchesHoldTheirHostlists(String lineEnd) {
    String text =
        """
        # SwitchName=old Nodes=gone1
        SwitchName=s1 Nodes=gpu[08-10],login1 LinkSpeed=400  # row A

        switchname=s2 \\
            nodes="gpu11"
        SwitchName=spine Switches=s[1-2]
        """;
    assertThat(Topology.leavesOf(text.replace("\n", lineEnd)))
        .isEqualTo(
            Map.of(
                "gpu08",
                new Topology.Leaf("switch s1", true),
                "gpu09",
                new Topology.Leaf("switch s1", true),
                "gpu10",
                new Topology.Leaf("switch s1", true),
                "login1",
                new Topology.Leaf("switch s1", true),
                "gpu11",
                new Topology.Leaf("switch s2", true)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Nodes=a1,\\\na2",
        "Nodes=a1,\\\r\n    a2",
        "Nodes=a[1,\\\n2]",
        "Nodes=\"a1, a2\""
      })
  void aHostlistMayGoOnAfterABreak(String nodes) {
    assertThat(Topology.leavesOf("SwitchName=s1 " + nodes)).containsOnlyKeys("a1", "a2");
  }

  @Test
  void blocksAreGroupsToo() {
    assertThat(Topology.leavesOf("BlockName=b1 Nodes=n[1-2]\nBlockSizes=2,4\n"))
        .isEqualTo(
            Map.of(
                "n1",
                new Topology.Leaf("block b1", false),
                "n2",
                new Topology.Leaf("block b1", false)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SwitchName=spine Switches=s1   | no line with 'Nodes='
          SwitchName=s1 Nodes=n[4-1]     | switch s1: The range '4-1' runs backwards
          SwitchName=s1 Nodes=n[1-4      | switch s1: 'n[1-4' has a '['
          PartitionName=gpu Nodes=n[1-4] | 'SwitchName=' or 'BlockName='
          """)
  void aBrokenTopologyConfIsRefusedWithTheReason(String text, String reason) {
    assertThatThrownBy(() -> Topology.leavesOf(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(reason);
  }
}
