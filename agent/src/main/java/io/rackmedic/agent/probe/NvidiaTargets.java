package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The NVIDIA GPUs that a test is for. With none named, that is all of them. */
record NvidiaTargets(HostFiles files, List<String> named) {
  private List<String> present() throws IOException {
    return Stream.concat(
            PciSource.readOnce(files).serving(PciDevice.Kind.NVIDIA_GPU).stream()
                .map(PciDevice::address),
            new NvidiaDriverSource(files).read().gpus().stream().map(NvidiaDriver.DriverGpu::pci))
        .distinct()
        .sorted()
        .toList();
  }

  Optional<String> obstacle() throws IOException {
    List<String> present = present();
    return present.isEmpty()
        ? Optional.of("the node has no NVIDIA GPU, and the self-test supports no other vendor")
        : named.stream()
            .filter(gpu -> !present.contains(gpu))
            .findFirst()
            .map(gpu ->
                "there is no NVIDIA GPU at "
                    + gpu
                    + "; the node has "
                    + String.join(", ", present));
  }

  List<String> addresses() throws IOException {
    return named.isEmpty() ? present() : named;
  }

  /** Empty if the driver has not taken it. */
  Optional<NvidiaDriver.DriverGpu> inDriver(String pci) throws IOException {
    return new NvidiaDriverSource(files)
        .read().gpus().stream().filter(gpu -> gpu.pci().equals(pci)).findFirst();
  }

  boolean isInMigMode(String pci) throws IOException {
    return inDriver(pci).filter(gpu -> NvidiaDriverSource.migInstances(files, gpu) > 0).isPresent();
  }

  /** MIG instances cannot reach each other. */
  List<String> withoutMig() throws IOException {
    var whole = new ArrayList<String>();
    for (String pci : addresses()) {
      if (!isInMigMode(pci)) {
        whole.add(pci);
      }
    }
    return whole;
  }
}
