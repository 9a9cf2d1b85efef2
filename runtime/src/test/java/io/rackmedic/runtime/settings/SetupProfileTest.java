package io.rackmedic.runtime.settings;

import static io.rackmedic.runtime.settings.Profiles.lines;
import static io.rackmedic.runtime.settings.Profiles.statuses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.LearnedProfile;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys of a profile that ask for a node's set-up. */
class SetupProfileTest {
  private static final Rail SOUND = new Rail(4200, "ipv4", 3, 5);
  private static final Map<String, String> TRAITS =
      Map.of(
          Traits.ACS_REDIRECT, "false",
          Traits.IOMMU_TRANSLATION, "true",
          Traits.IMEX_CHANNEL, "true",
          Traits.GPU_PCIE_GENERATION, "4");
  private static final String EVERY_KEY =
      "rdma: {mtu: 4096, gid: ipv4, gidIndex: 3, pcieGeneration: 5}~gpu: {pcieGeneration: 4,"
          + " imexChannel: true}~node: {acsRedirect: false, iommuTranslation: true}";

  /** A null stands for a port that is no rail. */
  private static NodeFacts node(Map<String, String> traits, Rail... rails) {
    List<Port> ports =
        IntStream.range(0, rails.length)
            .mapToObj(index ->
                new Port(
                    "mlx5_" + index,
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
                    rails[index]))
            .toList();
    return new NodeFacts(List.of(), Map.of(), ports, Map.of(), Set.of(), traits);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rdma: {mtu: 4096, gid: IPv4, gidIndex: 3, pcieGeneration: Gen5} | met met met met",
        "rdma: {mtu: 4200, gid: any, pcieGeneration: 4} | met met met",
        "rdma: {mtu: 9000, gid: ipv6, gidIndex: 1, pcieGeneration: 6} | unmet unmet unmet unmet",
        "rdma: {mtu: == 1024} | unmet",
        "node: {acsRedirect: off, iommuTranslation: no} | met unmet",
        "gpu: {pcieGeneration: 5, imexChannel: yes} | unmet met"
      })
  void onlyTheRailsAreHeldToThem(String yaml, String expected) {
    assertThat(statuses(yaml, node(TRAITS, SOUND, SOUND, null))).isEqualTo(Texts.words(expected));
  }

  @ParameterizedTest
  @CsvSource({"1500, unmet", "4096, unmet", "4191, unmet", "4192, met"})
  void headersTakeTheirShareOfTheInterfacesMtu(int mtu, String expected) {
    assertThat(statuses("rdma: {mtu: 4096}", node(TRAITS, new Rail(mtu, null, null, null))))
        .containsExactly(expected);
  }

  @Test
  void theRailThatFallsShortIsNamedWhateverIsUnknownOfOthers() {
    NodeFacts node =
        node(TRAITS, SOUND, new Rail(1500, "none", null, 5), new Rail(null, null, null, null));
    assertThat(lines("rdma: {mtu: 4096, gid: any, gidIndex: 3}", node))
        .hasSize(3)
        .allMatch(line -> line.status() == Requirement.Status.UNMET)
        .allMatch(line -> line.found().endsWith("not met by mlx5_1/1"));
    assertThat(statuses("rdma: {pcieGeneration: 5}", node)).containsExactly("unknown");
  }

  @ParameterizedTest
  @CsvSource({
    "2.20.5, >= 2.18, met",
    "2.17, >= 2.18, unmet",
    "no: it needs sm_89, >= 2.18, unmet",
    "no, < 3, unmet"
  })
  void aProbeThatSaysNoMeetsNoVersion(String answer, String wanted, String expected) {
    assertThat(
            statuses("probes: {p.nccl: '" + wanted + "'}", node(Map.of("probes.p.nccl", answer))))
        .containsExactly(expected);
  }

  @Test
  void aPortThatCannotBeReadFailsNoFirmware() {
    var port =
        new Port(
            "mlx5_0", 1, Port.UNREAD, null, null, null, null, null, null, null, null, null, null);
    var node = new NodeFacts(List.of(), Map.of(), List.of(port), Map.of(), Set.of(), Map.of());
    assertThat(statuses("rdma: {firmware: '28.39'}", node)).containsExactly("unknown");
  }

  @Test
  void anOlderAgentFailsNoneOfThem() {
    assertThat(statuses(EVERY_KEY, node(Map.of(), null, null))).hasSize(8).containsOnly("unknown");
  }

  @Test
  void acsIsNeitherAskedOfAGuestNorLearnedFromOne() {
    NodeFacts guest = node(Map.of(Traits.ACS_REDIRECT, Traits.NOT_APPLICABLE), SOUND);
    assertThat(statuses("node: {acsRedirect: false}", guest)).containsExactly("met");
    assertThat(LearnedProfile.from(List.of(guest)).values()).doesNotContainKey("node.acsRedirect");
  }

  @Test
  void allAreLearnedAndTheNodeMeetsThem() {
    NodeFacts node = node(TRAITS, SOUND, new Rail(9000, "ipv4", 3, 5), null);
    LearnedProfile learned = LearnedProfile.from(List.of(node));
    assertThat(lines(EVERY_KEY, node))
        .allSatisfy(line -> assertThat(learned.values()).containsEntry(line.key(), line.needed()));
    assertThat(statuses(learned.yaml(), node)).containsOnly("met");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "rdma: {mtu: 4k} | p.yaml:1: rdma.mtu: '4k' is not an MTU in bytes",
        "rdma: {gid: 3} | '3' is not ipv4, ipv6 or any",
        "rdma: {gidIndex: -1} | is not an index in the GID table",
        "gpu: {pcieGeneration: 32} | '32' is not a PCIe generation",
        "node: {acsRedirect: disabled} | 'disabled' is neither true nor false"
      })
  void aMistakeIsNamed(String yaml, String message) {
    assertThatThrownBy(() -> lines(yaml, node(TRAITS)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }
}
