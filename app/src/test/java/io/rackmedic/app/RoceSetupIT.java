package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The check on a real kernel's GID tables, saved from a VM with three Soft-RoCE rails. */
@Tag("full")
class RoceSetupIT {
  @TempDir Path folder;

  private LocalCheck.Result check(String tree) throws Exception {
    return Json.read(
        Program.rackmedic(folder, "check", "--root", folder.resolve(tree), "--output", "json")
            .out(),
        LocalCheck.Result.class);
  }

  private static List<String> ofRoce(LocalCheck.Result result) {
    return result.findings().stream()
        .map(Finding::title)
        .filter(title -> title.startsWith("roce-"))
        .toList();
  }

  @Test
  void aFlushedAddressIsFoundAndPodsVlansAndBondsAreFollowed() throws Exception {
    Vm.run(folder, "roce-set-up.sh", Map.of());
    Program.run(folder, "tar", "-C", folder, "-xf", Vm.FOLDER.resolve("share/trees.tar"))
        .succeeded();

    LocalCheck.Result sound = check("sound");
    assertThat(ofRoce(sound)).isEmpty();
    assertThat(sound.ports())
        .extracting(Port::rail)
        .hasSize(3)
        .containsOnly(new Rail(1500, "ipv4", 1, null));

    assertThat(ofRoce(check("flushed"))).containsExactly("roce-gid-missing rxe2/1");
    assertThat(ofRoce(check("pod"))).isEmpty();

    assertThat(ofRoce(check("vlan"))).containsExactly("roce-gid-index rxe2/1", "roce-mtu rxe2/1");

    assertThat(check("bonded").findings())
        .as("a bond's active member needs the bond's address")
        .filteredOn(finding -> finding.kind().startsWith("roce-"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.evidence()).contains("address on bond0"));
  }
}
