package io.rackmedic.agent.pci;

/** Advice that several checks give for the same trouble with a GPU. */
public final class GpuAdvice {
  public static final String LOST =
      "Drain the node and reboot it. If it happens again, have the GPU's seating and power"
          + " checked.";
  public static final String MISMATCH =
      "The driver was upgraded under the loaded module. Drain the node, then reload the NVIDIA"
          + " modules or reboot.";

  private GpuAdvice() {}
}
