package io.rackmedic.agent.simulated;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.MemoryFiles;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/** A machine in memory. Change it only from the thread that its agent runs on. */
public record SimulatedHost(
    String name,
    MemoryFiles files,
    SimulatedKernel kernel,
    SimulatedGpus gpus,
    SimulatedPorts ports,
    SimulatedControl control,
    SimulatedTests tests) {
  /** A healthy node with this many GPUs and InfiniBand ports. */
  public static SimulatedHost of(String name, int gpuCount, int portCount) {
    var files = new MemoryFiles();
    var kernel = new SimulatedKernel(files, name);
    var control = new SimulatedControl(files);
    var host =
        new SimulatedHost(
            name,
            files,
            kernel,
            new SimulatedGpus(files, kernel, name),
            new SimulatedPorts(files, kernel, name),
            control,
            new SimulatedTests(files, control, name));
    host.control.install("modprobe", arguments -> host.modprobe(arguments.getFirst()));
    SimulatedRepairs.install(host);
    if (gpuCount > 0) {
      host.gpus.install(gpuCount);
      host.control.install("nvidia-modprobe", host::nvidiaModprobe);
    }
    if (portCount > 0) {
      host.ports.install(portCount);
    }
    return host;
  }

  public SimulatedSystem system() {
    return new SimulatedSystem(files);
  }

  public Host asHost() {
    return new Host(files, control, gpus);
  }

  /** Moves the readings as a job would in this time. */
  public void work(RandomGenerator random, Duration elapsed) {
    gpus.work(random, elapsed);
    ports.work(random, elapsed);
  }

  private void modprobe(String module) {
    switch (module) {
      case "nvidia" -> gpus.loadDriver();
      case "nvidia_uvm" -> gpus.loadUvm();
      default -> ports.load(module);
    }
  }

  private void nvidiaModprobe(List<String> arguments) {
    int minor = Integer.parseInt(arguments.getLast());
    if (arguments.contains("-u")) {
      gpus.loadUvm();
      kernel.makeNode("/dev/nvidia-uvm", gpus.uvmMajor(), minor);
      kernel.makeNode("/dev/nvidia-uvm-tools", gpus.uvmMajor(), minor + 1);
    } else {
      gpus.loadDriver();
      kernel.makeNode(
          minor == 255 ? "/dev/nvidiactl" : "/dev/nvidia" + minor, SimulatedGpus.MAJOR, minor);
    }
  }
}
