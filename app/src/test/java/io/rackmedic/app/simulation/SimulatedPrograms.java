package io.rackmedic.app.simulation;

import io.rackmedic.agent.burn.Burn;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.simulated.SimulatedControl;
import io.rackmedic.app.simulation.Fault.Kind;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The programs that repairs and tests run. Each fixes or shows what the real one would. */
final class SimulatedPrograms {
  private static final String VETO = "/etc/rackmedic/hooks/before-reset-gpu";

  private final World world;
  private final Machine machine;
  private final Hardware hardware;
  private final SimulatedControl control;

  SimulatedPrograms(World world, Machine machine) {
    this.world = world;
    this.machine = machine;
    this.hardware = machine.hardware;
    this.control = hardware.host.control();
    control.watch(launch -> machine.programStarted());
    control.install("/etc/init.d/openibd", _ -> repairPorts(ActionType.RESTART_OPENIBD, _ -> true));
    control.install("ibportstate", this::resetPort);
    control.installRunning("nvidia-smi", this::nvidiaSmi);
    control.wrap("rmmod", this::rmmod);
    control.wrap("nvidia-modprobe", this::nvidiaModprobe);
    control.wrap("ib_write_bw", this::linkTest);
    control.wrap(Launch.OWN_JAVA, this::selfTest);
    hardware.host.files().put(SimulatedRollouts.SCRIPT.path(), "#!/bin/sh");
    control.installRunning(
        SimulatedRollouts.SCRIPT.path(),
        launch ->
            world.rollouts.runScript(machine.name)
                ? Running.ended(new Step(launch.shown(), 0, ""))
                : failure(launch, "no space left"));
  }

  /** Installs or removes a site's hook that forbids GPU resets. */
  void setVeto(boolean wanted) {
    if (wanted) {
      hardware.host.files().put(VETO, "#!/bin/sh");
      control.installRunning(
          VETO,
          launch -> {
            world.referee.vetoed(machine.name);
            return failure(launch, "not during the acceptance run");
          });
    } else {
      hardware.host.files().remove(VETO);
      control.uninstall(VETO);
    }
  }

  private static Running failure(Launch launch, String output) {
    return Running.ended(new Step(launch.shown(), 1, output));
  }

  private void resetPort(List<String> arguments) {
    boolean flappingOne = arguments.contains("mlx5_" + Hardware.FLAPPING_PORT);
    repairPorts(ActionType.RESET_PORT, fault -> (fault.kind == Kind.PORT_FLAPPING) == flappingOne);
  }

  private void repairPorts(ActionType action, Predicate<Fault> reached) {
    world.referee.disrupted(machine.name, action);
    hardware.remove(fault -> reached.test(fault) && fault.isFixedBy(action));
  }

  private Running nvidiaSmi(Launch launch) {
    String gpus =
        launch.arguments().contains("-i")
            ? launch.arguments().getLast()
            : Hardware.GPU + "," + Hardware.LOSABLE_GPU;
    if (hardware.has(Kind.DRIVER_HUNG)
        || hardware.has(Kind.DRIVER_MISMATCH)
        || (hardware.hasLostGpu() && gpus.contains(Hardware.LOSABLE_GPU))) {
      return failure(launch, "Unable to determine the device handle");
    }
    if (launch.arguments().contains("--gpu-reset")) {
      world.referee.disrupted(machine.name, ActionType.RESET_GPU);
      if (gpus.contains(Hardware.LOSABLE_GPU)) {
        hardware.resetLosableGpu();
      }
      if (gpus.contains(Hardware.GPU)) {
        hardware.repairGpu(ActionType.RESET_GPU);
      }
    }
    return Running.ended(new Step(launch.shown(), 0, ""));
  }

  private Running rmmod(Launch launch, Function<Launch, Running> plain) {
    if (hardware.has(Kind.DRIVER_HUNG)) {
      return failure(launch, "rmmod: ERROR: Module is in use");
    }
    if (launch.arguments().contains("nvidia")) {
      world.referee.disrupted(machine.name, ActionType.RELOAD_GPU_DRIVER);
      hardware.log("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.54.15", Duration.ZERO);
      hardware.repairGpu(ActionType.RELOAD_GPU_DRIVER);
    }
    return plain.apply(launch);
  }

  private Running nvidiaModprobe(Launch launch, Function<Launch, Running> plain) {
    hardware.remove(fault -> fault.isFixedBy(ActionType.MAKE_DEVICE_NODES));
    return plain.apply(launch);
  }

  /** The agent itself notices a link that is lost during the test. */
  private Running linkTest(Launch launch, Function<Launch, Running> plain) {
    boolean flaps =
        hardware.has(Kind.PORT_FLAPPING)
            && launch.arguments().contains("mlx5_" + Hardware.FLAPPING_PORT);
    if (flaps) {
      hardware.flap();
    }
    if (launch.arguments().contains("-d")) {
      world.referee.tested(
          machine.name, TestKind.LINK, !flaps && !hardware.has(Kind.SLOW_UNDER_LOAD));
    }
    return plain.apply(launch);
  }

  private Running selfTest(Launch launch, Function<Launch, Running> plain) {
    String child = launch.arguments().getFirst();
    boolean ofOneGpu = child.equals(SelfTest.class.getName()) || child.equals(Burn.class.getName());
    String gpu = ofOneGpu ? launch.arguments().get(1) : Hardware.LOSABLE_GPU;
    if (hardware.has(Kind.DRIVER_HUNG)
        || hardware.has(Kind.DRIVER_MISMATCH)
        || hardware.has(Kind.UVM_MISSING)
        || ((hardware.hasLostGpu() || hardware.hasUnresponsiveGpu())
            && gpu.equals(Hardware.LOSABLE_GPU))) {
      return failure(launch, "CUDA cannot start");
    }
    if (gpu.equals(Hardware.GPU) && child.equals(Burn.class.getName())) {
      hardware.host.tests().gpus().mend(gpu);
      if (hardware.has(Kind.WRONG_UNDER_LOAD)) {
        hardware.host.tests().gpus().errUnderLoad(gpu);
      }
      world.referee.tested(machine.name, TestKind.BURN, !hardware.has(Kind.WRONG_UNDER_LOAD));
    } else if (gpu.equals(Hardware.GPU)) {
      boolean fails =
          hardware.faults().stream()
              .anyMatch(fault ->
                  fault.kind.source == Fault.Source.LOG || fault.kind == Kind.RESET_NEEDED);
      if (fails) {
        hardware.host.tests().gpus().fail(gpu, "its results were wrong");
      } else {
        hardware.host.tests().gpus().mend(gpu);
      }
      world.referee.tested(machine.name, TestKind.GPU, !fails);
    }
    return plain.apply(launch);
  }
}
