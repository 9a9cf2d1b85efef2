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
public final class NodeWatch {
  private static final int GLANCES_BETWEEN_SURVEYS = 10;

  /** Looks at everything. */
  public interface Survey {
    DeviceNodes take() throws IOException;
  }

  private record Glance(String majors, List<OptionalLong> folders) {}

  private final HostFiles files;
  private final List<String> folders;
  private DeviceNodes last = DeviceNodes.NONE;
  private @Nullable Glance whenAllWasRight;
  private int glances;

  public NodeWatch(HostFiles files, List<String> folders) {
    this.files = files;
    this.folders = folders;
  }

  public DeviceNodes look(Survey survey) throws IOException {
    var glance =
        new Glance(
            files.optionalText("/proc/devices").orElse(""),
            folders.stream().map(files::changedAt).toList());
    if (++glances >= GLANCES_BETWEEN_SURVEYS || !glance.equals(whenAllWasRight)) {
      forget();
      last = survey.take();
      glances = 0;
      if (glance.folders().stream().allMatch(OptionalLong::isPresent)
          && last.doubts().isEmpty()
          && last.nodes().stream().allMatch(DeviceNode::isRight)) {
        whenAllWasRight = glance;
      }
    }
    return last;
  }

  public void forget() {
    whenAllWasRight = null;
  }
}
