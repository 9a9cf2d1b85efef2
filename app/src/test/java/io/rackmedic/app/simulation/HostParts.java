package io.rackmedic.app.simulation;

import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.app.simulation.Fault.Kind;
import java.util.function.Predicate;

/** A node's DIMM, drive, root filesystem and network mount, and how their faults show. */
final class HostParts {
  private static final String ROOT_DISK = "/dev/sda1";
  private static final String SHARE = "/home";
  private static final FilesystemStatus SOUND =
      new FilesystemStatus.Usage(1L << 40, 1L << 39, 1 << 26, 1 << 25);

  private final SimulatedSystem system;
  private final String driveSerial;
  private long memoryErrors;

  HostParts(String node, SimulatedSystem system) {
    this.system = system;
    driveSerial = "DRIVE-" + node;
    system.install("/", "ext4", ROOT_DISK);
    system.install(SHARE, "nfs4", "nas1:/home");
    show(_ -> false);
  }

  void countMemoryError() {
    memoryErrors++;
  }

  void boot() {
    memoryErrors = 0;
  }

  void show(Predicate<Kind> has) {
    system.setMemoryErrors(0, 0, memoryErrors);
    system.mount("/", "ext4", ROOT_DISK, "rw", has.test(Kind.ROOT_READ_ONLY) ? "ro" : "rw");
    system.answer(SHARE, has.test(Kind.MOUNT_HUNG) ? new FilesystemStatus.Hung() : SOUND);
    if (has.test(Kind.DRIVE_LOST)) {
      system.removeDrive(0);
    } else {
      system.addDrive(0, driveSerial);
    }
  }
}
