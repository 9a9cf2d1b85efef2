package io.rackmedic.agent.repair;

import io.rackmedic.agent.amd.AmdNodesSource;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.DeviceNode;
import io.rackmedic.agent.kernel.DeviceNodes;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.rdma.RdmaNodesSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Makes a family's device nodes with nvidia-modprobe where it can, and the rest by system call. */
record MakeDeviceNodesProcedure(DeviceFamily family, HostFiles files, HostControl control)
    implements Procedure {
  @Override
  public boolean isNeeded() throws IOException {
    return !wrongNodes().isEmpty();
  }

  private List<DeviceNode> wrongNodes() throws IOException {
    DeviceNodes nodes =
        switch (family) {
          case NVIDIA, NVIDIA_UVM, NVSWITCH -> new NvidiaDriverSource(files).read().nodes();
          case RDMA -> new RdmaNodesSource(files).read().nodes();
          case AMD -> new AmdNodesSource(files).read().nodes();
        };
    return nodes.wrong(family);
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    if (!isNvidia()) {
      return Optional.empty();
    }
    NvidiaDriver driver = new NvidiaDriverSource(files).read();
    if (driver.managedByOperator()) {
      return Optional.of(Repairer.OPERATOR_OWNS_DRIVER);
    }
    return family == DeviceFamily.NVIDIA && !driver.mayModifyNodes()
        ? Optional.of(
            "the nvidia module was loaded with ModifyDeviceFiles=0, so Rackmedic leaves its device"
                + " nodes to the site's own scripts")
        : Optional.empty();
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    if (isNvidia() && control.hasProgram("nvidia-modprobe")) {
      wrongNodes().stream()
          .flatMap(node -> helperArguments(node).stream())
          .distinct()
          .forEach(arguments ->
              transcript.add(control.run("nvidia-modprobe", arguments, PROGRAM_DEADLINE)));
    }
    for (DeviceNode node : wrongNodes()) {
      transcript.add(makeNode(node));
    }
  }

  /** Its modes exclude each other, so each kind of node takes its own call. */
  private Optional<List<String>> helperArguments(DeviceNode node) {
    String minor = Integer.toString(node.minor());
    if (family == DeviceFamily.NVIDIA_UVM) {
      // The number is the base minor of both nodes: "-c 1" would make two wrong ones.
      return Optional.of(List.of("-u", "-c", "0"));
    }
    if (family == DeviceFamily.NVSWITCH) {
      return Optional.of(
          node.path().endsWith("nvlink") ? List.of("-l") : List.of("-s", "-c", minor));
    }
    // "-m" would load nvidia_modeset, and a capability is named by a file that we do not know.
    return node.path().contains("-") ? Optional.empty() : Optional.of(List.of("-c", minor));
  }

  private Step makeNode(DeviceNode node) {
    String shown =
        "mknod -m "
            + Integer.toOctalString(node.ownership().mode())
            + " "
            + node.path()
            + " c "
            + node.major()
            + " "
            + node.minor();
    try {
      control.makeDeviceNode(node.path(), node.major(), node.minor(), node.ownership());
      if (isNvidia()) {
        // Without this link, systemd takes the device away from containers at its next reload.
        control.makeLink(
            "/dev/char/" + node.major() + ":" + node.minor(),
            ".." + node.path().substring("/dev".length()));
      }
      return new Step(shown, 0, node.found() == null ? "" : "replaced " + node.found().describe());
    } catch (IOException e) {
      return new Step(shown, 1, Texts.reason(e));
    }
  }

  private boolean isNvidia() {
    return family != DeviceFamily.RDMA && family != DeviceFamily.AMD;
  }
}
