package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.core.action.Step;
import java.util.List;
import java.util.stream.Stream;

/** The host's nvidia-smi, or else the one in the GPU Operator's driver container. */
record NvidiaSmi(HostControl control) {
  private static final String NAME = "nvidia-smi";

  private boolean isOperators() {
    return !control.hasProgram(NAME)
        && control.hasProgram(Nvml.OPERATOR_ROOT + "/usr/bin/" + NAME)
        && control.hasProgram("chroot");
  }

  boolean isInstalled() {
    return control.hasProgram(NAME) || isOperators();
  }

  Step run(String... arguments) {
    return control.run(program(), List.of(arguments(arguments)), Procedure.PROGRAM_DEADLINE);
  }

  String program() {
    return isOperators() ? "chroot" : NAME;
  }

  /** Programs start in the host's root, so a relative path also holds in a tree. */
  String[] arguments(String... own) {
    return Stream.concat(
            isOperators() ? Stream.of(Nvml.OPERATOR_ROOT.substring(1), NAME) : Stream.empty(),
            Stream.of(own))
        .toArray(String[]::new);
  }
}
