package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The device nodes that the kernel's drivers call for.
 *
 * @param problems the ones that could not be judged
 */
public record DeviceNodes(List<DeviceNode> nodes, List<Problem> problems) {
  public static final DeviceNodes NONE = new DeviceNodes(List.of(), List.of());

  /** Why a node, or with no path some node of the family, could not be judged. */
  public record Problem(DeviceFamily family, @Nullable String path, String reason) {}

  public List<DeviceNode> of(DeviceFamily family) {
    return nodes.stream().filter(node -> family.includes(node.path())).toList();
  }

  public List<DeviceNode> wrong(DeviceFamily family) {
    return of(family).stream().filter(node -> !node.isRight()).toList();
  }

  /** Looks at each expected node as it is named. */
  public static final class Survey {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4}):(\\d{1,7})");

    private final HostFiles files;
    private final DeviceMajors majors;
    private final List<DeviceNode> nodes = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();

    public Survey(HostFiles files) throws IOException {
      this.files = files;
      this.majors = DeviceMajors.read(files);
    }

    public DeviceMajors majors() {
      return majors;
    }

    public void expect(
        String path,
        int major,
        int minor,
        HostControl.Ownership ownership,
        @Nullable Severity ifMissing) {
      try {
        nodes.add(
            new DeviceNode(
                path, major, minor, ownership, ifMissing, files.status(path).orElse(null)));
      } catch (IOException e) {
        problem(path, "cannot look at " + path + ": " + Texts.reason(e));
      }
    }

    /** Expects the numbers in a sysfs {@code dev} file, if {@code /proc/devices} bears them out. */
    public void expectFromSysfs(
        String path,
        String devFile,
        String driver,
        HostControl.Ownership ownership,
        @Nullable Severity ifMissing) {
      Matcher numbers = NUMBERS.matcher(files.value(devFile).orElse(""));
      if (majors.of(driver).isEmpty()) {
        return;
      }
      if (numbers.matches() && majors.registers(driver, Integer.parseInt(numbers.group(1)))) {
        expect(
            path,
            Integer.parseInt(numbers.group(1)),
            Integer.parseInt(numbers.group(2)),
            ownership,
            ifMissing);
      } else {
        problem(path, devFile + " does not hold a device number of " + driver);
      }
    }

    private void problem(String path, String reason) {
      DeviceFamily.of(path).ifPresent(family -> problems.add(new Problem(family, path, reason)));
    }

    public void problem(DeviceFamily family, String reason) {
      problems.add(new Problem(family, null, reason));
    }

    public DeviceNodes done() {
      return new DeviceNodes(List.copyOf(nodes), List.copyOf(problems));
    }
  }
}
