package io.rackmedic.agent.host;

import static io.rackmedic.agent.host.NvmlCode.SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one GPU once. Offsets and version words are those of nvml.h on 64-bit Linux. */
final class NvmlGpuReader {
  static final int BUFFER_BYTES = 4096;

  private static final int TEXT_BYTES = 96;
  private static final int FIELD_BYTES = 40;
  private static final int MAX_NVLINKS = 36;
  private static final int NVLINK_COUNT_FIELD = 91;

  /** These go to the GPU itself, where others are answered from the driver's memory. */
  private static final Set<NvmlValue> LIVE_VALUES =
      EnumSet.of(
          NvmlValue.CELSIUS, NvmlValue.MILLIWATTS, NvmlValue.BUSY_PERCENT, NvmlValue.SM_MEGAHERTZ);

  /** Calls a function of the library and returns its code. */
  interface Caller {
    int call(String function, long... arguments);
  }

  private record Field(int id, int scope) {}

  private final Caller caller;
  private final long handle;
  private final MemorySegment out;
  private final Map<NvmlValue, Long> values = new EnumMap<>(NvmlValue.class);
  private final Set<NvmlValue> failed = EnumSet.noneOf(NvmlValue.class);
  private int gpuCode = SUCCESS;
  private int unknownErrors;

  NvmlGpuReader(Caller caller, long handle, MemorySegment out) {
    this.caller = caller;
    this.handle = handle;
    this.out = out;
  }

  NvmlGpu read(String pci) {
    String model = text("Name");
    String uuid = text("UUID");
    String serial = text("Serial");
    String firmware = text("VbiosVersion");
    String arch =
        get("CudaComputeCapability", at(0), at(4)) == SUCCESS ? "sm_" + u32(0) + u32(4) : null;
    readTelemetry();
    readMemoryHealth();
    readModes();
    readFields();
    readNvlinks();
    int processes = askForProcesses("Compute");
    if (processes == SUCCESS || processes == NvmlCode.INSUFFICIENT_SIZE) {
      values.put(NvmlValue.HAS_PROCESSES, processes == SUCCESS ? 0L : 1L);
    }
    // A sound GPU can give this error for one sensor.
    gpuCode = gpuCode == SUCCESS && unknownErrors > 1 ? NvmlCode.UNKNOWN_ERROR : gpuCode;
    return new NvmlGpu(
        pci,
        gpuCode,
        model,
        uuid,
        serial,
        firmware,
        arch,
        Map.copyOf(values),
        Set.copyOf(failed),
        null);
  }

  /** With no room for a list, NVML answers "insufficient size" if there is any process. */
  int askForProcesses(String kind) {
    int code = NvmlCode.NO_FUNCTION;
    for (String version : List.of("_v3", "_v2", "")) {
      if (code == NvmlCode.NO_FUNCTION) {
        out.fill((byte) 0);
        code = get(kind + "RunningProcesses" + version, at(0), 0);
      }
    }
    return code;
  }

  private void readTelemetry() {
    keep32(get("Index", at(0)), NvmlValue.INDEX);
    keep32(get("ModuleId", at(0)), NvmlValue.MODULE_ID);
    int temperature = get("Temperature", 0, at(0));
    if (temperature == NvmlCode.NO_FUNCTION) {
      keep(getStruct("TemperatureV", 1, 12), NvmlValue.CELSIUS, u32(8));
    } else {
      keep32(temperature, NvmlValue.CELSIUS);
    }
    keep32(get("PowerUsage", at(0)), NvmlValue.MILLIWATTS);
    keep32(get("EnforcedPowerLimit", at(0)), NvmlValue.LIMIT_MILLIWATTS);
    keep32(get("UtilizationRates", at(0)), NvmlValue.BUSY_PERCENT, NvmlValue.MEMORY_BUSY_PERCENT);
    keep32(get("ClockInfo", 1, at(0)), NvmlValue.SM_MEGAHERTZ);
    keep32(get("ClockInfo", 2, at(0)), NvmlValue.MEMORY_MEGAHERTZ);

    int memory = getStruct("MemoryInfo_v2", 2, 40);
    boolean old = memory == NvmlCode.NO_FUNCTION;
    memory = old ? get("MemoryInfo", at(0)) : memory;
    keep(memory, NvmlValue.MEMORY_BYTES, u64(old ? 0 : 8));
    keep(memory, NvmlValue.MEMORY_USED_BYTES, u64(old ? 16 : 32));

    int reasons = get("CurrentClocksEventReasons", at(0));
    keep(
        reasons == NvmlCode.NO_FUNCTION ? get("CurrentClocksThrottleReasons", at(0)) : reasons,
        NvmlValue.CLOCK_EVENT_REASONS,
        u64(0));
    keep32(get("PcieReplayCounter", at(0)), NvmlValue.PCIE_REPLAYS);
    keep32(get("CurrPcieLinkWidth", at(0)), NvmlValue.PCIE_WIDTH);
    keep32(get("MaxPcieLinkWidth", at(0)), NvmlValue.PCIE_MAX_WIDTH);
  }

  private void readMemoryHealth() {
    keep(get("TotalEccErrors", 0, 0, at(0)), NvmlValue.ECC_CORRECTED, u64(0));
    keep(get("TotalEccErrors", 1, 0, at(0)), NvmlValue.ECC_UNCORRECTED, u64(0));
    keep32(
        get("RemappedRows", at(0), at(4), at(8), at(12)),
        NvmlValue.ROWS_REMAPPED_CORRECTABLE,
        NvmlValue.ROWS_REMAPPED_UNCORRECTABLE,
        NvmlValue.REMAP_PENDING,
        NvmlValue.REMAP_FAILED);
    keep32(get("RetiredPagesPendingStatus", at(0)), NvmlValue.RETIREMENT_PENDING);
    keep(getStruct("SramEccErrorStatus", 1, 104), NvmlValue.SRAM_THRESHOLD_EXCEEDED, u32(96));
  }

  private void readModes() {
    keep32(get("MigMode", at(0), at(4)), NvmlValue.MIG_MODE, NvmlValue.MIG_MODE_PENDING);
    int fabric = getStruct("GpuFabricInfoV", 3, 40);
    keep(fabric, NvmlValue.FABRIC_HEALTH, u8(36));
    fabric = NvmlCode.meansAbsent(fabric) ? getStruct("GpuFabricInfoV", 2, 36) : fabric;
    if (fabric == SUCCESS) {
      values.put(NvmlValue.FABRIC_HEALTH_MASK, u32(32));
    }
    // The oldest form has no version word, so its fields are four bytes earlier.
    int shift = NvmlCode.meansAbsent(fabric) ? -4 : 0;
    fabric = shift == 0 ? fabric : get("GpuFabricInfo", at(0));
    keep(fabric, NvmlValue.FABRIC_STATUS, u32(20 + shift));
    keep(fabric, NvmlValue.FABRIC_STATE, u8(28 + shift));
  }

  private void readFields() {
    keepSum(NvmlValue.MEMORY_CELSIUS, List.of(new Field(82, 0)));
    // Cards with no memory sensor answer 0, which nvidia-smi shows as N/A.
    values.remove(NvmlValue.MEMORY_CELSIUS, 0L);
    keepSum(NvmlValue.PAGES_RETIRED_SINGLE_BIT, List.of(new Field(29, 0)));
    keepSum(NvmlValue.PAGES_RETIRED_DOUBLE_BIT, List.of(new Field(30, 0)));
    keepSum(NvmlValue.RECOVERY_ACTION, List.of(new Field(230, 0)));
  }

  private void readNvlinks() {
    long count =
        getFields(List.of(new Field(NVLINK_COUNT_FIELD, 0))) == SUCCESS
            ? Math.min(fieldValue(0), MAX_NVLINKS)
            : 0;
    long present = 0;
    long active = 0;
    for (int link = 0; link < count; link++) {
      int code = get("NvLinkState", link, at(0));
      if (code == SUCCESS) {
        present |= 1L << link;
        // 1 is up, and 2 is up but asleep to save power.
        active |= u32(0) == 0 ? 0 : 1L << link;
      } else if (!NvmlCode.meansAbsent(code)) {
        failed.add(NvmlValue.NVLINKS_ACTIVE);
        return;
      }
    }
    if (present != 0) {
      values.put(NvmlValue.NVLINKS_PRESENT, present);
      values.put(NvmlValue.NVLINKS_ACTIVE, active);
      keepLinkTotal(NvmlValue.NVLINK_REPLAYS, List.of(161), 52, present);
      keepLinkTotal(NvmlValue.NVLINK_RECOVERIES, List.of(162, 215), 59, present);
      keepLinkTotal(NvmlValue.NVLINK_CRC_ERRORS, List.of(163, 208), 38, present);
    }
    // Every generation counts these two. NVLink 5 has no replays.
    for (NvmlValue counter : List.of(NvmlValue.NVLINK_RECOVERIES, NvmlValue.NVLINK_CRC_ERRORS)) {
      if (active != 0 && !values.containsKey(counter)) {
        failed.add(counter);
      }
    }
  }

  /** Hopper counts by link, Blackwell does so in other fields, and earlier GPUs keep a total. */
  private void keepLinkTotal(
      NvmlValue value, List<Integer> linkFields, int totalField, long links) {
    for (int linkField : linkFields) {
      keepSum(
          value,
          BitSet.valueOf(new long[] {links}).stream()
              .mapToObj(link -> new Field(linkField, link))
              .toList());
      if (values.containsKey(value) || failed.contains(value)) {
        return;
      }
    }
    keepSum(value, List.of(new Field(totalField, 0)));
  }

  private void keepSum(NvmlValue value, List<Field> fields) {
    keep(
        getFields(fields),
        value,
        IntStream.range(0, fields.size()).mapToLong(this::fieldValue).sum());
  }

  /** Each entry has a return code of its own; the first that is not a success is returned. */
  private int getFields(List<Field> fields) {
    out.fill((byte) 0);
    for (int i = 0; i < fields.size(); i++) {
      out.set(JAVA_INT, (long) i * FIELD_BYTES, fields.get(i).id());
      out.set(JAVA_INT, (long) i * FIELD_BYTES + 4, fields.get(i).scope());
    }
    int code = get("FieldValues", fields.size(), at(0));
    for (int i = 0; i < fields.size() && code == SUCCESS; i++) {
      code = (int) u32(i * FIELD_BYTES + 28);
    }
    return code;
  }

  private long fieldValue(int index) {
    int value = index * FIELD_BYTES + 32;
    return switch ((int) u32(index * FIELD_BYTES + 24)) {
      case 0 -> Math.round(Double.longBitsToDouble(u64(value)));
      case 1 -> u32(value);
      case 5 -> (int) u32(value);
      case 6 -> u32(value) & 0xffff;
      default -> u64(value);
    };
  }

  private @Nullable String text(String name) {
    out.fill((byte) 0);
    return get(name, at(0), TEXT_BYTES) == SUCCESS && u8(0) != 0 ? out.getString(0) : null;
  }

  private int getStruct(String name, int version, int size) {
    out.fill((byte) 0);
    out.set(JAVA_INT, 0, version << 24 | size);
    return get(name, at(0));
  }

  private int get(String name, long... arguments) {
    if (gpuCode == NvmlCode.GPU_LOST) {
      return gpuCode;
    }
    long[] withHandle = new long[arguments.length + 1];
    withHandle[0] = handle;
    System.arraycopy(arguments, 0, withHandle, 1, arguments.length);
    int code = caller.call("nvmlDeviceGet" + name, withHandle);
    if (code == NvmlCode.GPU_LOST || code == NvmlCode.RESET_REQUIRED) {
      gpuCode = code;
    }
    return code;
  }

  /** Keeps the 32-bit numbers at the start of the buffer, in order. */
  private void keep32(int code, NvmlValue... names) {
    for (int i = 0; i < names.length; i++) {
      keep(code, names[i], u32(4 * i));
    }
  }

  private void keep(int code, NvmlValue name, long value) {
    if (code == SUCCESS) {
      values.put(name, value);
    } else if (!NvmlCode.meansAbsent(code)) {
      failed.add(name);
      unknownErrors += code == NvmlCode.UNKNOWN_ERROR && LIVE_VALUES.contains(name) ? 1 : 0;
    }
  }

  private long at(int offset) {
    return out.address() + offset;
  }

  private long u8(int offset) {
    return Byte.toUnsignedLong(out.get(JAVA_BYTE, offset));
  }

  private long u32(int offset) {
    return Integer.toUnsignedLong(out.get(JAVA_INT, offset));
  }

  private long u64(int offset) {
    return out.get(JAVA_LONG, offset);
  }
}
