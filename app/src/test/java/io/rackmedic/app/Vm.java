package io.rackmedic.app;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A real kernel under QEMU, which sees this machine's files and can change none of them. */
final class Vm {
  static final Path FOLDER = Program.CHECKOUT.resolve(".cache/vm");

  private Vm() {}

  /**
   * Runs one of the scripts in src/test/vm, with these variables in the guest and for run-in-vm.sh.
   */
  static void run(Path folder, String name, Map<String, String> variables) throws Exception {
    run(folder, "run-in-vm.sh", name, variables);
  }

  /** The same through a script that takes the arguments of run-in-vm.sh, and calls it. */
  static void run(Path folder, String runner, String name, Map<String, String> variables)
      throws Exception {
    Prerequisites.root();
    Prerequisites.programs(
        "qemu-system-x86_64", "apt-get", "depmod", "cpio", "rdma", "curl", "ib_write_bw");
    var all = new TreeMap<>(variables);
    all.putAll(
        Map.of(
            "JAVA_HOME",
            System.getProperty("java.home"),
            "RACKMEDIC",
            Program.RACKMEDIC,
            "VM_TIMEOUT",
            "1500",
            "VM_CPUS",
            "2"));
    Path script =
        Files.writeString(
            folder.resolve("guest.sh"),
            all.entrySet().stream()
                    .map(each -> "export " + each.getKey() + "='" + each.getValue() + "'\n")
                    .collect(joining())
                + Files.readString(Path.of("src/test/vm/common.sh"))
                + Files.readString(Path.of("src/test/vm", name)));
    System.out.println(
        Program.start(folder, all, "src/test/vm/" + runner, FOLDER, script)
            .finish(Duration.ofHours(1))
            .succeeded()
            .out());
  }

  /** A file that the last script has left. */
  static String left(String file) throws IOException {
    return Files.readString(FOLDER.resolve("share").resolve(file));
  }
}
