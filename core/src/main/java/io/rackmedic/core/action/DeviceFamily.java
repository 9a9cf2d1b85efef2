package io.rackmedic.core.action;

import io.rackmedic.core.text.Word;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Device nodes that are made together. */
public enum DeviceFamily implements Word {
  NVIDIA("/dev/nvidia(\\d+|ctl|-modeset|-caps/nvidia-cap\\d+)"),
  NVIDIA_UVM("/dev/nvidia-uvm(-tools)?"),
  NVSWITCH("/dev/nvidia-(nvlink|nvswitch(\\d+|ctl))"),
  AMD("/dev/(kfd|dri/renderD\\d+)"),
  RDMA("/dev/infiniband/(uverbs\\d+|umad\\d+|issm\\d+|rdma_cm)");

  private final Pattern paths;

  DeviceFamily(String paths) {
    this.paths = Pattern.compile(paths);
  }

  public boolean includes(String path) {
    return paths.matcher(path).matches();
  }

  public static Optional<DeviceFamily> of(String path) {
    return Stream.of(values()).filter(family -> family.includes(path)).findFirst();
  }
}
