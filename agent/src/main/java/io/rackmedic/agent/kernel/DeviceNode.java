package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.core.finding.Severity;
import org.jspecify.annotations.Nullable;

/**
 * A character device as it should be, and what is at its path.
 *
 * @param ifMissing how bad its absence is; null for one that is made only on demand
 */
public record DeviceNode(
    String path,
    int major,
    int minor,
    HostControl.Ownership ownership,
    @Nullable Severity ifMissing,
    @Nullable FileStatus found) {
  public boolean isRight() {
    return found == null ? ifMissing == null : found.isDevice(major, minor);
  }
}
