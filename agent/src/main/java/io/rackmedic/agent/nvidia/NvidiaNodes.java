package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.HostControl.Ownership;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.kernel.DeviceNode;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.finding.Severity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which device nodes NVIDIA's modules call for. */
final class NvidiaNodes {
  private static final int CONTROL_MINOR = 255;
  private static final int MODESET_MINOR = 254;
  private static final Pattern CAPABILITY = Pattern.compile("nvidia-cap(\\d{1,6})");

  private NvidiaNodes() {}

  static DeviceNodes survey(
      HostFiles files,
      DeviceNodes.Survey survey,
      List<NvidiaDriver.DriverGpu> gpus,
      Map<String, String> parameters,
      boolean managedByOperator)
      throws IOException {
    surveyGpus(survey, gpus, ownership(parameters));
    surveyUvm(survey, files);
    surveyOnDemand(survey, files);
    DeviceNodes nodes = survey.done();
    return managedByOperator ? orBeneathOperator(nodes, files) : nodes;
  }

  /** The mode is printed in decimal. */
  private static Ownership ownership(Map<String, String> parameters) {
    return new Ownership(
        Numbers.small(parameters.get("DeviceFileMode"), 0777).orElse(0666),
        Numbers.small(parameters.get("DeviceFileUID"), Integer.MAX_VALUE).orElse(0),
        Numbers.small(parameters.get("DeviceFileGID"), Integer.MAX_VALUE).orElse(0));
  }

  private static void surveyGpus(
      DeviceNodes.Survey survey, List<NvidiaDriver.DriverGpu> gpus, Ownership ownership) {
    // The major was listed as nvidia-frontend up to driver 535.
    Integer major = survey.majors().of("nvidia", "nvidia-frontend", "nvidiactl").orElse(null);
    if (major == null) {
      survey.problem(
          DeviceFamily.NVIDIA, "the nvidia module is loaded, but /proc/devices does not list it");
      return;
    }
    survey.expect(
        "/dev/nvidiactl", major, CONTROL_MINOR, ownership, gpus.isEmpty() ? null : Severity.FAILED);
    survey.expect("/dev/nvidia-modeset", major, MODESET_MINOR, ownership, null);
    for (NvidiaDriver.DriverGpu gpu : gpus) {
      if (gpu.minor() == null) {
        survey.problem(
            DeviceFamily.NVIDIA,
            NvidiaDriverSource.informationFile(gpu.pci()) + " gives no Device Minor");
      } else {
        survey.expect(
            "/dev/nvidia" + gpu.minor(),
            major,
            gpu.minor(),
            ownership,
            gpu.excluded() ? null : Severity.FAILED);
      }
    }
  }

  /** UVM nodes ignore the driver's parameters, and their major changes with each load. */
  private static void surveyUvm(DeviceNodes.Survey survey, HostFiles files) {
    Optional<Integer> major = survey.majors().of("nvidia-uvm");
    if (major.isPresent()) {
      survey.expect("/dev/nvidia-uvm", major.get(), 0, Ownership.EVERYONE, Severity.FAILED);
      survey.expect("/dev/nvidia-uvm-tools", major.get(), 1, Ownership.EVERYONE, Severity.DEGRADED);
    } else if (files.exists("/sys/module/nvidia_uvm/initstate")) {
      survey.problem(
          DeviceFamily.NVIDIA_UVM,
          "the nvidia_uvm module is loaded, but /proc/devices does not list it");
    }
  }

  /** Their users make these when they need them, so they can be stale but not missing. */
  private static void surveyOnDemand(DeviceNodes.Survey survey, HostFiles files) {
    survey
        .majors()
        .of("nvidia-nvlink")
        .ifPresent(
            major -> survey.expect("/dev/nvidia-nvlink", major, 0, Ownership.EVERYONE, null));
    survey
        .majors()
        .of("nvidia-nvswitch")
        .filter(
            _ -> files.exists("/dev/nvidia-nvswitchctl") || files.exists("/dev/nvidia-nvswitch0"))
        .ifPresent(major -> {
          survey.expect("/dev/nvidia-nvswitchctl", major, CONTROL_MINOR, Ownership.EVERYONE, null);
          for (int minor = 0;
              files.exists("/dev/nvidia-nvswitch" + minor) && minor < CONTROL_MINOR;
              minor++) {
            survey.expect("/dev/nvidia-nvswitch" + minor, major, minor, Ownership.EVERYONE, null);
          }
        });
    survey
        .majors()
        .of("nvidia-caps")
        .ifPresent(major -> {
          // With MIG there are thousands, all made together: the first few speak for the rest.
          files.optionalList("/dev/nvidia-caps").stream()
              .map(CAPABILITY::matcher)
              .filter(Matcher::matches)
              .limit(16)
              .forEach(name -> {
                int minor = Integer.parseInt(name.group(1));
                // Capability 1 allows configuring MIG; the others only using or watching it.
                survey.expect(
                    "/dev/nvidia-caps/" + name.group(),
                    major,
                    minor,
                    new Ownership(minor == 1 ? 0400 : 0444, 0, 0),
                    null);
              });
        });
  }

  /**
   * Containers get their nodes from the driver container's /dev, so one that is right there will
   * do.
   */
  private static DeviceNodes orBeneathOperator(DeviceNodes survey, HostFiles files)
      throws IOException {
    var nodes = new ArrayList<DeviceNode>();
    for (DeviceNode node : survey.nodes()) {
      boolean rightThere =
          !node.isRight()
              && files
                  .status(Nvml.OPERATOR_ROOT + node.path())
                  .filter(found -> found.isDevice(node.major(), node.minor()))
                  .isPresent();
      nodes.add(
          rightThere
              ? new DeviceNode(
                  node.path(), node.major(), node.minor(), node.ownership(), null, null)
              : node);
    }
    return new DeviceNodes(List.copyOf(nodes), survey.problems());
  }
}
