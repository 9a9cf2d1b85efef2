package io.rackmedic.agent.selftest;

import io.rackmedic.agent.host.NvmlLibrary;
import java.nio.file.Path;

/** Prints the UUIDs of one GPU's MIG devices, which CUDA must be given before it starts. */
public final class MigDevices {
  private MigDevices() {}

  /** The host's root, and the GPU's address. */
  public static void main(String[] args) {
    NvmlLibrary.at(Path.of(args[0])).migDevices(args[1]).forEach(System.out::println);
  }
}
