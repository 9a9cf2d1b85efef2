package io.rackmedic.core.action;

import com.fasterxml.jackson.annotation.JsonValue;
import io.rackmedic.core.text.Word;
import java.util.List;
import java.util.Locale;

/** The modules that an agent watches and may be told to load, each after those that it needs. */
public enum KernelModule implements Word {
  NVIDIA,
  NVIDIA_UVM,
  AMDGPU,
  IB_CORE,
  MLX4_CORE,
  MLX4_IB,
  MLX5_CORE,
  MLX5_IB,
  EFA,
  RDMA_RXE,
  IB_UVERBS,
  IB_UMAD,
  RDMA_CM,
  RDMA_UCM,
  IB_IPOIB,
  NVIDIA_PEERMEM;

  public boolean isNvidia() {
    return this == NVIDIA || this == NVIDIA_UVM || this == NVIDIA_PEERMEM;
  }

  boolean drivesHardware() {
    return List.of(NVIDIA, AMDGPU, MLX4_CORE, MLX4_IB, MLX5_CORE, MLX5_IB, EFA).contains(this);
  }

  @JsonValue
  @Override
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
