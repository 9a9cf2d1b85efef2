package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a survey of device nodes only now and then, while all were right and no major and none of
 * their folders has changed.
 */
public final class DeviceNodeCache {
  private static final int READS_BETWEEN_SURVEYS = 10;

  /** Looks at everything. */
  public interface Survey {
    DeviceNodes take() throws IOException;
  }

  private record Fingerprint(String majors, List<OptionalLong> folders) {}

  private final HostFiles files;
  private final List<String> folders;
  private DeviceNodes last = DeviceNodes.NONE;
  private @Nullable Fingerprint whenAllWasRight;
  private int reads;

  public DeviceNodeCache(HostFiles files, List<String> folders) {
    this.files = files;
    this.folders = folders;
  }

  public DeviceNodes look(Survey survey) throws IOException {
    var fingerprint =
        new Fingerprint(
            files.optionalText("/proc/devices").orElse(""),
            folders.stream().map(files::changedAt).toList());
    if (++reads >= READS_BETWEEN_SURVEYS || !fingerprint.equals(whenAllWasRight)) {
      forget();
      last = survey.take();
      reads = 0;
      if (fingerprint.folders().stream().allMatch(OptionalLong::isPresent)
          && last.problems().isEmpty()
          && last.nodes().stream().allMatch(DeviceNode::isRight)) {
        whenAllWasRight = fingerprint;
      }
    }
    return last;
  }

  public void forget() {
    whenAllWasRight = null;
  }
}
