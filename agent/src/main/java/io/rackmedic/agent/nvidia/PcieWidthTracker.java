package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import org.jspecify.annotations.Nullable;

/**
 * Follows the width of one GPU's PCIe link. Some GPUs narrow it to save power, so only a busy one
 * shows a bad link, while a wide link is good news at any time.
 */
public final class PcieWidthTracker {
  private static final int SAMPLES_UNDER_LOAD = 2;

  /**
   * What is stored of the link.
   *
   * @param lanesUnderLoad set from when it was narrow under load until it is read wide
   * @param beforeBoot whether that was before the node last booted
   * @param narrowsWhenIdle whether the GPU has been seen to change the width by itself
   */
  public record Saved(@Nullable Long lanesUnderLoad, boolean beforeBoot, boolean narrowsWhenIdle) {
    static final Saved NONE = new Saved(null, false, false);

    Saved afterReboot() {
      return new Saved(lanesUnderLoad, lanesUnderLoad != null, narrowsWhenIdle);
    }
  }

  private @Nullable Long lanesUnderLoad;
  private boolean beforeBoot;
  private boolean narrowsWhenIdle;
  private @Nullable Long lastIdleWidth;
  private int narrowSamples;

  PcieWidthTracker(Saved past) {
    lanesUnderLoad = past.lanesUnderLoad();
    beforeBoot = past.beforeBoot();
    narrowsWhenIdle = past.narrowsWhenIdle();
  }

  Saved past() {
    return new Saved(lanesUnderLoad, beforeBoot, narrowsWhenIdle);
  }

  void update(NvmlGpu gpu) {
    if (!gpu.has(NvmlValue.PCIE_WIDTH) || !gpu.has(NvmlValue.PCIE_MAX_WIDTH)) {
      return;
    }
    long width = gpu.get(NvmlValue.PCIE_WIDTH).orElseThrow();
    boolean idle = !gpu.isBusy();
    narrowsWhenIdle |=
        lanesUnderLoad == null
            ? lastIdleWidth != null && width > lastIdleWidth
            : idle && width < lanesUnderLoad;
    lastIdleWidth = idle ? width : null;

    if (width >= gpu.get(NvmlValue.PCIE_MAX_WIDTH).orElseThrow()) {
      forget();
    } else if (!idle) {
      if (++narrowSamples >= SAMPLES_UNDER_LOAD) {
        loadedAt(width);
      }
    } else if (beforeBoot && narrowsWhenIdle) {
      // The link has trained again, and only a load, such as the self-test's, can show how.
      forget();
    } else {
      narrowSamples = 0;
      if (lanesUnderLoad != null) {
        lanesUnderLoad = Math.max(lanesUnderLoad, width);
      }
    }
  }

  void loadedAt(long lanes) {
    lanesUnderLoad = lanes;
    beforeBoot = false;
  }

  void forget() {
    lanesUnderLoad = null;
    beforeBoot = false;
    narrowSamples = 0;
  }
}
