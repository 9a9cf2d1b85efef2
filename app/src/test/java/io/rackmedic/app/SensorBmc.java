package io.rackmedic.app;

import static org.awaitility.Awaitility.await;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** OpenIPMI's simulated BMC on loopback, with a fan, a supply, a voltage and an event log. */
public final class SensorBmc {
  private static String lan(int port) {
    return """
    name "node"
    set_working_mc 0x20
    startlan 1
      addr 127.0.0.1 %d
      priv_limit admin
      allowed_auths_admin md5
      guid 00112233445566778899aabbccddeeff
    endlan
    user 2 true "test" "test" admin 10 md5
    """
        .formatted(port);
  }

  /** The records are laid out as in chapter 43 of the IPMI specification. */
  private static String machine(Path folder) {
    return """
    mc_setbmc 0x20
    mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02
    sel_enable 0x20 1000 0x0a
    sensor_add 0x20 0 1 0x04 0x01 poll 100 file "%1$s/fan"
    sensor_set_threshold 0x20 0 1 readable 000010 0 0 0 0 10 0
    sensor_set_event_support 0x20 0 1 enable scanning per-state %2$s %2$s %2$s %2$s
    main_sdr_add 0x20 0 0 0x51 1 0x2f 0x20 0 1 0x1d 1 0x7f 0x44 4 1 4 0x20 4 0 2 2 0 0x12 0 0 \
    100 0 0 0 0 0 0 0 0 0 0xff 0 0 0 0 0 10 0 0 0 0 0 0 0xc4 0x46 0x41 0x4e 0x31
    sensor_add 0x20 0 2 0x08 0x6f poll 100 file "%1$s/supply"
    sensor_set_event_support 0x20 0 2 enable scanning per-state %3$s %3$s %3$s %3$s
    main_sdr_add 0x20 0 0 0x51 2 0x1f 0x20 0 2 0x0a 1 0x63 0x40 8 0x6f 0x0b 0 0x0b 0 0x0b 0 0xc0 \
    0 0 0 0 0 0 0 0 0 0 0xc4 0x50 0x53 0x55 0x31
    sensor_add 0x20 1 1 0x02 0x01
    sensor_set_event_support 0x20 1 1 enable scanning per-state %2$s %2$s %2$s %2$s
    sensor_set_value 0x20 1 1 0x9c 0
    main_sdr_add 0x20 0 0 0x51 1 0x2f 0x20 1 1 7 1 0x7f 0x44 2 1 0 0 0 0 0 0 0x80 4 0 0 \
    0x2c 0x40 0xfb 0xc0 0 0xc2 0 0 0 0 0xff 0 0 0 0 0 0 0 0 0 0 0 0 0xc4 0x4e 0x45 0x47 0x56
    main_sdr_add 0x20 0 0 0x51 3 0x10 0x20 0 0x53 0x20 1 0x0c 0x6f 0 0 0 0 0xc4 0x44 0x49 0x4d 0x4d
    mc_enable 0x20
    """
        .formatted(folder, "000000000000100", "000000000001011");
  }

  private final Path folder;
  private final List<String> ipmitool;
  private final Program simulator;

  /** It runs until the cluster is closed. */
  public SensorBmc(Cluster cluster, Path folder) throws Exception {
    Prerequisites.programs("ipmi_sim", "ipmitool");
    this.folder = Files.createDirectories(folder);
    int port;
    try (var socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    String options = " -I lanplus -C 3 -H 127.0.0.1 -p " + port + " -U test -P test -N 1 -R 2";
    ipmitool = Texts.words(Prerequisites.find("ipmitool").orElseThrow() + options);
    setFanStopped(false);
    setSupplyFailed(false);
    simulator =
        cluster.start(
            Map.of(),
            "ipmi_sim",
            "-n",
            "-c",
            Files.writeString(folder.resolve("lan.conf"), lan(port)),
            "-f",
            Files.writeString(folder.resolve("node.emu"), machine(folder)),
            "-s",
            Files.createDirectories(folder.resolve("state")));
    await().atMost(Cluster.TIMEOUT).until(() -> run("sdr", "elist").out().contains("12000 RPM"));
  }

  /** The tree's ipmitool is the real one, with the options that lead to this BMC. */
  public void attachTo(HostTree tree) throws IOException {
    tree.install("/usr/bin/ipmitool", "exec " + String.join(" ", ipmitool) + " \"$@\"");
  }

  Program run(Object... arguments) throws Exception {
    return Program.run(folder, Stream.concat(ipmitool.stream(), Stream.of(arguments)).toArray());
  }

  void setFanStopped(boolean stopped) throws IOException {
    write("fan", stopped ? 0 : 120);
  }

  void setSupplyFailed(boolean failed) throws IOException {
    write("supply", failed ? 3 : 1);
  }

  void logUncorrectableEcc() throws Exception {
    String entry = "raw 0x0a 0x44 0 0 2 0 0 0 0 0x20 0 4 0x0c 0x53 0x6f 1 0xff 0xff";
    run(Texts.words(entry).toArray()).succeeded();
  }

  void stop() {
    simulator.kill();
  }

  private void write(String name, int value) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("draft"), value + "\n"),
        folder.resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
  }
}
