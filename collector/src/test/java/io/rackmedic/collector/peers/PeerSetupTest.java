package io.rackmedic.collector.peers;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.NodeFacts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A node's set-up, held against that of its peers. */
class PeerSetupTest {
  private static final Rail SOUND = new Rail(4200, "ipv4", 3, 5);
  private static final Map<String, String> TRAITS =
      Map.of(Traits.ACS_REDIRECT, "false", Traits.IOMMU_TRANSLATION, "false");

  private static Peers.Member node(Map<String, String> traits, Rail... rails) {
    List<Port> ports =
        Stream.of(rails)
            .map(rail ->
                new Port(
                    "mlx5",
                    1,
                    "ACTIVE",
                    null,
                    BigDecimal.valueOf(400),
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    rail))
            .toList();
    return Peers.Member.of(new NodeFacts(List.of(), Map.of(), ports, Map.of(), Set.of(), traits));
  }

  private static List<String> oddities(Peers.Member odd) {
    var members = new ArrayList<>(Collections.nCopies(4, node(TRAITS, SOUND, SOUND, SOUND)));
    members.add(odd);
    return new Peers(members)
        .oddities(odd, Map.of()).stream()
            .map(finding -> finding.severity().word() + " " + finding.device())
            .toList();
  }

  @Test
  void railsThatAreAllWorseAreDegraded() {
    var worse = new Rail(1500, "none", null, 4);
    assertThat(oddities(node(TRAITS, worse, worse, worse)))
        .containsExactly("degraded rdma.mtu", "degraded rdma.gid", "degraded rdma.pcieGeneration");
  }

  @Test
  void otherSettingsAreInformation() {
    var other = new Rail(9000, "ipv4", 5, 5);
    var traits = Map.of(Traits.ACS_REDIRECT, "true", Traits.IOMMU_TRANSLATION, "true");
    assertThat(oddities(node(traits, other, other, other)))
        .containsExactly(
            "info rdma.gidIndex", "info node.acsRedirect", "info node.iommuTranslation");
  }

  @Test
  void oneOddRailIsLeftToTheAgentAndAnOlderAgentIsNotOdd() {
    assertThat(oddities(node(TRAITS, SOUND, SOUND, new Rail(1500, "none", null, 3)))).isEmpty();
    assertThat(oddities(node(Map.of(), null, null, null))).isEmpty();
  }
}
