package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.bmc.BmcLogin;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** OpenIPMI's ipmi_sim on loopback, as a BMC whose chassis power is a file. */
final class ChassisBmc implements AutoCloseable {
  static final String PASSWORD = "pw-7Qx41-secret";

  private final Path folder;
  private final int port;
  private final Program simulator;

  /** Like most BMCs, it gives the UUID's bytes as SMBIOS stores them. */
  ChassisBmc(Path folder, String uuid, String serial) throws Exception {
    Prerequisites.programs("ipmi_sim", "ipmitool");
    this.folder = Files.createDirectories(folder);
    try (var socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Files.writeString(folder.resolve("password"), PASSWORD + "\n");
    Files.writeString(folder.resolve("switched"), "1\n");
    Path control =
        Files.writeString(
            folder.resolve("control"),
            """
            #!/bin/sh
            cd "${0%/*}" || exit
            case $1 in
              get) echo "power:$(tail -n 1 switched)" ;;
              set) echo "$3" >> switched ;;
            esac
            """);
    Files.setPosixFilePermissions(control, PosixFilePermissions.fromString("rwx------"));
    String guid =
        uuid.replace("-", "").replaceFirst("(..)(..)(..)(..)(..)(..)(..)(..)", "$4$3$2$1$6$5$8$7");
    Path lan =
        Files.writeString(
            folder.resolve("lan.conf"),
            """
            name "bmc"
            set_working_mc 0x20
            startlan 1
              addr 127.0.0.1 %d
              priv_limit admin
              guid %s
            endlan
            chassis_control "%s"
            user 2 true "ops" "%s" operator 10 md5
            """
                .formatted(port, guid, control, PASSWORD));
    Path commands =
        Files.writeString(
            folder.resolve("bmc.emu"),
            """
            mc_setbmc 0x20
            mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02
            mc_add_fru_data 0x20 0 64 data %s
            mc_enable 0x20
            """
                .formatted(HexFormat.ofDelimiter(" ").withPrefix("0x").formatHex(fru(serial))));
    simulator =
        Program.start(folder, Map.of(), "ipmi_sim", "-n", "-c", lan, "-f", commands, "-s", folder);
    String listening = "0100007F:%04X".formatted(port);
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> Files.readString(Path.of("/proc/net/udp")).contains(listening));
  }

  /** A common header, and a product area whose only field with a value is the serial number. */
  private static byte[] fru(String serial) {
    ByteBuffer data = ByteBuffer.allocate(64);
    data.put(new byte[] {1, 0, 0, 0, 1, 0, 0, (byte) 0xfe, 1, 7, 0});
    data.put(HexFormat.of().parseHex("c0c0c0c0"));
    data.put((byte) (0xc0 | serial.length())).put(serial.getBytes(UTF_8));
    data.put(HexFormat.of().parseHex("c0c0c1"));
    int sum = IntStream.range(8, 63).map(data::get).sum();
    return data.put(63, (byte) -sum).array();
  }

  /** ipmi_sim has only the older cipher suite. */
  BmcLogin login() {
    return new BmcLogin(
        "127.0.0.1", port, "ops", folder.resolve("password"), new BmcLogin.Lanplus(3));
  }

  /** An entry for the collector's {@code bmcs}. */
  String settingsFor(String node) {
    return "{nodes: %s, protocol: ipmi, address: 127.0.0.1, port: %d, cipherSuite: 3, user: ops, passwordFile: %s}"
        .formatted(node, port, login().passwordFile());
  }

  /** What it has been told, as {@code off} and {@code on}. */
  List<String> commands() throws IOException {
    return Files.readAllLines(folder.resolve("switched")).stream()
        .skip(1)
        .map(line -> line.equals("1") ? "on" : "off")
        .toList();
  }

  @Override
  public void close() {
    simulator.close();
  }
}
