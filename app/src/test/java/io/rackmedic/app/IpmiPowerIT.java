package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.bmc.Bmc;
import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.core.wire.MachineIdentity;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real ipmitool against ipmi_sim. */
class IpmiPowerIT {
  private static final String UUID = "4c4c4544-0042-3510-8052-b4c04f564433";

  @TempDir private Path folder;

  @Test
  void theMachineIsRecognisedAndSwitched() throws Exception {
    try (var simulator = new ChassisBmc(folder, UUID, "B5RVD33")) {
      Bmc bmc = simulator.login().open();
      Bmc.ManagedSystem system = bmc.systems().getFirst();
      assertThat(new MachineIdentity(MachineIdentity.hashOf(UUID), null).hasUuid(system.uuid()))
          .as(system.uuid())
          .isTrue();
      assertThat(system.serial()).isEqualTo("B5RVD33");
      assertThat(system.power()).isEqualTo(Bmc.Power.ON);

      bmc.switchPower(system, false);
      assertThat(bmc.power(system)).isEqualTo(Bmc.Power.OFF);
      bmc.switchPower(system, true);
      assertThat(bmc.power(system)).isEqualTo(Bmc.Power.ON);
      assertThat(simulator.commands()).containsExactly("off", "on");
    }
  }

  @Test
  void aWrongPasswordIsAnErrorThatDoesNotRepeatIt() throws Exception {
    try (var simulator = new ChassisBmc(folder, UUID, "B5RVD33")) {
      Files.writeString(simulator.login().passwordFile(), "wrong-guess");
      assertThatThrownBy(() -> simulator.login().open().systems())
          .isInstanceOf(IOException.class)
          .hasMessageContaining("Unable to establish")
          .hasMessageNotContaining("wrong-guess");
    }
  }

  /** The BMC never answers, so ipmitool runs for long enough to be looked at. */
  @Test
  void thePasswordIsNotAmongTheArguments() throws Exception {
    Prerequisites.programs("ipmitool");
    Path password = Files.writeString(folder.resolve("password"), ChassisBmc.PASSWORD);
    try (var mute = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      String port = Integer.toString(mute.getLocalPort());
      var login =
          new BmcLogin("127.0.0.1", mute.getLocalPort(), "ops", password, new BmcLogin.Lanplus(17));
      var call = new FutureTask<>(login.open()::systems);
      Thread.ofVirtual().start(call);
      ProcessHandle ipmitool =
          await()
              .until(
                  () ->
                      ProcessHandle.current()
                          .children()
                          .filter(child -> child.info().commandLine().orElse("").contains(port))
                          .findFirst(),
                  Optional::isPresent)
              .orElseThrow();

      // ipmitool blanks a password that follows -P, but only after anyone could have read it.
      assertThat(ipmitool.info().arguments().orElseThrow())
          .contains("lanplus", "-E")
          .doesNotContain("-P", ChassisBmc.PASSWORD);
      ipmitool.destroyForcibly();
      assertThatThrownBy(call::get).hasCauseInstanceOf(IOException.class);
    }
  }
}
