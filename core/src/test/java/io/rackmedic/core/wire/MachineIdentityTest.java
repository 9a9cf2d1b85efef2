package io.rackmedic.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Traits;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MachineIdentityTest {
  private static final String UUID = "4C4C4544-0042-3510-8052-B4C04F564433";

  private static MachineIdentity reported(String uuid, String serial) {
    var values =
        Map.of(Traits.MACHINE, MachineIdentity.hashOf(uuid), MachineIdentity.SERIAL_TRAIT, serial);
    return MachineIdentity.of(
        new Inventory(
            List.of(), List.of(), Map.of(), new Traits(null, true, Map.of(), null, values)));
  }

  @ParameterizedTest
  @CsvSource({
    "4c4c4544-0042-3510-8052-b4c04f564433, true",
    "{4C4C4544-0042-3510-8052-B4C04F564433}, true",
    "44454c4c420010358052b4c04f564433, true",
    "3344564fc0b452801035420044454c4c, true",
    "4c4c4544-0042-3510-8052-b4c04f564434, false",
    "4c4c4544-0042-3510-8052, false",
    "'', false"
  })
  void aUuidMatchesInEachByteOrder(String fromBmc, boolean matches) {
    assertThat(reported(UUID, "B5RVD33").hasUuid(fromBmc)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "00000000-0000-0000-0000-000000000000",
        "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF",
        "03000200-0400-0500-0006-000700080009",
        "00020003-0004-0005-0006-000700080009"
      })
  void aPlaceholderUuidConfirmsNothing(String uuid) {
    assertThat(reported(uuid, "").hasUuid(uuid)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "N/A",
        "0123456789",
        "0000000000",
        "To Be Filled By O.E.M.",
        "Default string",
        "System Serial Number",
        "Not Specified",
        "...................."
      })
  void norDoesAPlaceholderSerialNumber(String serial) {
    assertThat(reported(UUID, serial).hasSerial(serial)).isFalse();
  }

  @Test
  void onlyWhatTellsItFromAnotherMachineIsKept() {
    MachineIdentity sled = reported(UUID, "B5RVD33");
    assertThat(sled.hasSerial("b5rvd33  ")).isTrue();

    MachineIdentity own = sled.apartFrom(reported("another", "B5RVD33"));
    assertThat(own.hasSerial("B5RVD33")).isFalse();
    assertThat(own.hasUuid(UUID)).isTrue();
    assertThat(sled.apartFrom(sled).isEmpty()).isTrue();
  }
}
