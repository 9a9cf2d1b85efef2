package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.wire.MachineIdentity;
import java.util.Optional;

/** Tells a machine from any other, whatever it is called and whichever disk it boots from. */
public record MachineId(String value) {
  /**
   * Only root can read the firmware's id. The system's is second best, since images often carry
   * one. It is hashed, because systemd asks that its id stay off the network.
   */
  public static Optional<MachineId> of(HostFiles files) {
    return files
        .value("/sys/class/dmi/id/product_uuid")
        .or(() -> files.value("/etc/machine-id"))
        .map(id -> new MachineId(MachineIdentity.hashOf(id)));
  }
}
