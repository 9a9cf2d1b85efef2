package io.rackmedic.runtime.settings;

import static io.rackmedic.runtime.settings.Profiles.statuses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileFileTest {
  private static final Gpu H100 =
      new Gpu(
          "a",
          "nvidia",
          "NVIDIA H100 80GB HBM3",
          "sm_90",
          null,
          null,
          null,
          0,
          81_559L << 20,
          "nvidia");
  private static final NodeFacts NODE =
      new NodeFacts(
          List.of(H100, H100),
          Map.of("a", 18),
          List.of(port(400), port(400), port(100)),
          Map.of("nvidia-driver", "535.104.05", "cuda", "12.2"),
          Set.of("nvidia_peermem"),
          Map.of());

  private static Port port(int rate) {
    return new Port(
        "p", 1, "ACTIVE", null, BigDecimal.valueOf(rate), null, null, null, null, null, null, null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "gpu: {count: 2, model: h100, arch: sm_90, memory: '>= 80GB', driver: '>= 535', cuda: '>="
            + " 12.0', nvlink: true} | met met met met met met met",
        "gpu: {count: 1, model: H100 80GB, arch: SM90a, memory: 80 GiB, driver: R535} | met met met"
            + " met met",
        "gpu:~  driver: >= 535.54.03, < 550  # pinned~  arch: sm80+~  cuda: ≥ 12 | met met"
            + " met",
        "gpu: {count: 3, model: H10, arch: sm_89, memory: 94GB, driver: R530, cuda: >= 12.10} |"
            + " unmet unmet unmet unmet unmet unmet",
        "gpu: {count: == 1, arch: gfx90a, driver: '> 535', nvlink: no} | unmet unmet unmet",
        "rdma: {activePorts: 2, rate: 400G} | met met",
        "rdma: {activePorts: 3, rate: 400Gb/s} | met unmet",
        "rdma: {rate: 400 Gbps} | unmet",
        "~```yaml~rdma: {rate: 100G}~```~ | met",
        "modules: [nvidia-peermem, ib_ipoib] | met unmet"
      })
  void profilesAreReadAsPeopleWriteThem(String yaml, String expected) {
    assertThat(statuses(yaml, NODE)).isEqualTo(Texts.words(expected));
  }

  @Test
  void whatCannotBeReadIsUnknownAndWhatIsAbsentIsUnmet() {
    String yaml = "gpu: {memory: 80GB, cuda: 12+, nvlink: true}~rdma: {activePorts: 1, rate: 100G}";
    var bare = new Gpu("a", "nvidia", null, null, null, null, null, null, null, "nvidia");
    assertThat(
            statuses(yaml, new NodeFacts(List.of(bare), Map.of(), null, Map.of(), null, Map.of())))
        .containsOnly("unknown");
    assertThat(
            statuses(
                yaml, new NodeFacts(List.of(), Map.of(), List.of(), Map.of(), Set.of(), Map.of())))
        .containsOnly("unmet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "gpu:~  memory: 80 | p.yaml:2: gpu.memory: '80' is not a size with its unit",
        "~rdma: {rate: 50GB/s} | p.yaml:2: rdma.rate: '50GB/s' could be bytes or bits",
        "gpu: {cuda: '12,4'} | '12,4' is not a version",
        "gpu: {arch: hopper} | not an architecture",
        "rdma:~  activePorts: 8~  rate: | p.yaml:3: rdma.rate: a value is missing",
        "gpu: {count: 8, model} | p.yaml:1: gpu.model: a value is missing",
        "gpu: {count: 8}~modules: | p.yaml:2: modules: a value is missing",
        "rdma:~gpu: {count: 8} | p.yaml:1: rdma: a value is missing",
        "python:~  torch: null | p.yaml:2: python.torch: a value is missing",
        "gpus: {count: 8} | Did you mean 'gpu'?"
      })
  void whatIsAmbiguousGetsAMessageWithItsLine(String yaml, String message) {
    assertThatThrownBy(() -> statuses(yaml, NODE))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void whatEarlierReleasesLearnedOrRecordedKeepsItsEmptyKeys() {
    String yaml = "gpu:\n  count: \"2\"\n  firmware:\nscheduler:\n  name:\n";
    assertThat(
            statuses("# Learned from one node. A key with no value is not checked.~" + yaml, NODE))
        .containsExactly("met");
    assertThat(ProfileFile.parseRecorded("p.yaml", yaml).rules()).hasSize(1);
  }

  @Property(seed = "9", tries = 1500)
  void anyValueGivesAVerdictOrAClearError(
      @ForAll("keys") String key, @ForAll("values") String value) {
    try {
      assertThat(statuses(key + value, NODE)).hasSizeLessThan(8);
    } catch (BadInputException e) {
      assertThat(e).hasMessageStartingWith("p.yaml");
    }
  }

  @Provide
  Arbitrary<String> keys() {
    return Arbitraries.of(
        "gpu:~ count: ",
        "gpu:~ model: ",
        "gpu:~ arch: ",
        "gpu:~ memory: ",
        "gpu:~ driver: ",
        "rdma:~ rate: ",
        "modules: ");
  }

  @Provide
  Arbitrary<String> values() {
    return Arbitraries.of(
            ">=", "<", "+", ",", " ", "9", "9999999999999", ".", "sm_", "G", "R", "$1", "\\", "'")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }
}
