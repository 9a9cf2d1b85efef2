package io.rackmedic.agent.host;

import static io.rackmedic.agent.host.NvmlCode.SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one GPU's use once. Offsets and version words are those of nvml.h on 64-bit Linux. */
record NvmlUsageReader(NvmlGpuReader.Caller caller, long handle, MemorySegment out) {
  static final int BUFFER_BYTES = 20 << 10;

  private static final int MAX_PROCESSES = 512;
  private static final int VGPU_MODE = 2;
  private static final int MAX_LICENSES = 3;
  private static final int LICENSE_BYTES = 284;

  NvmlUsage read(NvmlGpu gpu, ActivityMeter meter) {
    var values = new EnumMap<UsageValue, Double>(UsageValue.class);
    NvmlUsage activity = meter.read(gpu, handle, out);
    values.putAll(activity.values());
    if (get("TotalEnergyConsumption")) {
      values.put(UsageValue.MILLIJOULES, Numbers.unsigned(out.get(JAVA_LONG, 0)));
    }
    if (getStruct("MarginTemperature", 1, 8)) {
      values.put(UsageValue.THERMAL_MARGIN_CELSIUS, (double) out.get(JAVA_INT, 4));
    }
    if (getStruct("MemoryInfo_v2", 2, 40)) {
      values.put(UsageValue.MEMORY_RESERVED_BYTES, Numbers.unsigned(out.get(JAVA_LONG, 16)));
    }
    if (getPair("EncoderUtilization")) {
      values.put(UsageValue.ENCODER_PERCENT, (double) out.get(JAVA_INT, 0));
    }
    if (getPair("DecoderUtilization")) {
      values.put(UsageValue.DECODER_PERCENT, (double) out.get(JAVA_INT, 0));
    }
    readLicense(values);
    return new NvmlUsage(Map.copyOf(values), pids(gpu), activity.awaitsActivity());
  }

  private void readLicense(Map<UsageValue, Double> values) {
    if (!get("VirtualizationMode")) {
      return;
    }
    if (out.get(JAVA_INT, 0) != VGPU_MODE) {
      values.put(UsageValue.VGPU_LICENSED, 0.0);
    } else if (get("GridLicensableFeatures_v4")) {
      boolean licensed =
          IntStream.range(0, Math.min(out.get(JAVA_INT, 4), MAX_LICENSES))
              .anyMatch(feature -> out.get(JAVA_INT, 12 + (long) feature * LICENSE_BYTES) != 0);
      values.put(UsageValue.VGPU_LICENSED, licensed ? 1.0 : 0.0);
    }
  }

  private @Nullable List<String> pids(NvmlGpu gpu) {
    if (gpu.isZero(NvmlValue.HAS_PROCESSES)) {
      return List.of();
    }
    for (String version : List.of("_v3", "_v2", "")) {
      out.set(JAVA_INT, 0, MAX_PROCESSES);
      int code =
          caller.call(
              "nvmlDeviceGetComputeRunningProcesses" + version,
              handle,
              out.address(),
              out.address() + 8);
      if (code == SUCCESS) {
        long entryBytes = version.isEmpty() ? 16 : 24;
        return IntStream.range(0, Math.min(out.get(JAVA_INT, 0), MAX_PROCESSES))
            .mapToObj(entry -> Integer.toUnsignedString(out.get(JAVA_INT, 8 + entry * entryBytes)))
            .toList();
      }
      if (code != NvmlCode.NO_FUNCTION) {
        break;
      }
    }
    return null;
  }

  private boolean getStruct(String name, int version, int size) {
    out.set(JAVA_INT, 0, version << 24 | size);
    return get(name);
  }

  private boolean get(String name) {
    return caller.call("nvmlDeviceGet" + name, handle, out.address()) == SUCCESS;
  }

  private boolean getPair(String name) {
    return caller.call("nvmlDeviceGet" + name, handle, out.address(), out.address() + 4) == SUCCESS;
  }
}
