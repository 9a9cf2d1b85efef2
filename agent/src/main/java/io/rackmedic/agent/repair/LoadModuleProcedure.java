package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.ModuleFiles;
import io.rackmedic.agent.kernel.ModulesSource;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Loads a module with nvidia-modprobe where that applies and is installed, or else with modprobe.
 */
record LoadModuleProcedure(KernelModule module, HostFiles files, HostControl control)
    implements Procedure {
  @Override
  public boolean isNeeded() throws IOException {
    return !new ModulesSource(files).read().has(module);
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    if (module.isNvidia()) {
      if (NvidiaDriverSource.isManagedByOperator(files)) {
        return Optional.of(Repairer.OPERATOR_OWNS_DRIVER);
      }
      PciBus bus = PciSource.readOnce(files);
      if (bus.serving(PciDevice.Kind.NVIDIA_GPU).isEmpty()) {
        return Optional.of(
            "the host has no NVIDIA GPU of its own; any there are belong to virtual machines");
      }
    }
    return ModuleFiles.blacklistedIn(files, module)
        .map(file -> module.word() + " is blacklisted in " + file)
        .or(() ->
            Optional.ofNullable(ModuleFiles.notBuilt(files).get(module))
                .map(ModuleFiles.NotBuilt::reason));
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    if ((module == KernelModule.NVIDIA || module == KernelModule.NVIDIA_UVM)
        && control.hasProgram("nvidia-modprobe")) {
      // Without a minor it would load the module and make no node.
      Step step =
          control.run(
              "nvidia-modprobe",
              module == KernelModule.NVIDIA ? List.of("-c", "255") : List.of("-u", "-c", "0"),
              PROGRAM_DEADLINE);
      transcript.add(step);
      if (step.exitCode() == null || !isNeeded()) {
        return;
      }
    }
    // Also after nvidia-modprobe has failed, because it never says why and modprobe does.
    transcript.add(control.run("modprobe", List.of(module.word()), PROGRAM_DEADLINE));
  }
}
