package io.rackmedic.agent.simulated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.Query;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A BMC, and the ipmitool that reaches it. It starts with fans FAN1 to FAN6, supplies PSU1 to PSU4,
 * a redundancy sensor for each group, a temperature, a voltage and a battery.
 */
public final class SimulatedBmc {
  /** Things that firmware writes to the event log. */
  public enum Event {
    UNCORRECTABLE_ECC("DIMM A1", 0x0c, SPECIFIC, 1),
    CORRECTABLE_ECC("DIMM A1", 0x0c, SPECIFIC, 0),
    ECC_LOGGING_LIMIT("DIMM A1", 0x0c, SPECIFIC, 5),
    CPU_IERR("CPU1 Status", 0x07, SPECIFIC, 0),
    CPU_CONFIGURATION_ERROR("CPU1 Status", 0x07, SPECIFIC, 5),
    CPU_THROTTLED("CPU1 Status", 0x07, SPECIFIC, 10),
    CPU_MACHINE_CHECK("CPU1 Status", 0x07, SPECIFIC, 11),
    PCI_SERR("PCIe Status", 0x13, SPECIFIC, 5),
    BUS_CORRECTABLE("PCIe Status", 0x13, SPECIFIC, 7),
    BUS_FATAL("PCIe Status", 0x13, SPECIFIC, 10),
    RISER_FAULT("Riser1 Status", 0x21, SPECIFIC, 0),
    BOARD_FAULT("Board Status", 0x15, 0x07, 3),
    BOARD_OK("Board Status", 0x15, 0x07, 0);

    private final String sensor;
    private final int type;
    private final int eventType;
    private final int offset;

    Event(String sensor, int type, int eventType, int offset) {
      this.sensor = sensor;
      this.type = type;
      this.eventType = eventType;
      this.offset = offset;
    }
  }

  /** One sensor. The codes are IPMI's. */
  public final class Sensor {
    private final byte[] record;
    private int raw;
    private int states;
    private boolean readable = true;

    private Sensor(byte[] record) {
      this.record = record;
    }

    /** What it gives from now on: its one byte, and a bit for each state. */
    public void set(int nextRaw, int nextStates) {
      raw = nextRaw;
      states = nextStates;
      readable = true;
    }

    public void loseReading() {
      readable = false;
    }

    public Sensor ownedBy(int owner, int lun) {
      record[5] = (byte) owner;
      record[6] = (byte) lun;
      return this;
    }

    /** Its byte then stands for {@code factor} times 10 to the {@code exponent} of the unit. */
    public Sensor measuring(int unit, int factor, int exponent) {
      record[20] = 0;
      record[21] = (byte) unit;
      record[24] = (byte) factor;
      record[29] = (byte) (exponent << 4);
      return this;
    }

    /** Adds an entry from this sensor to the event log. */
    public void log(int offset, boolean asserted) {
      byte[] bytes = new byte[16];
      ByteBuffer entry = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      entry.putShort((short) nextId).put((byte) 2).putInt(++time);
      entry.put(record[5]).put(record[6]).put((byte) 4).put(record[12]).put(record[7]);
      entry
          .put((byte) (record[13] | (asserted ? 0 : 0x80)))
          .put((byte) offset)
          .putShort((short) -1);
      if (log.size() == capacity && overwrites) {
        log.pollFirstEntry();
      }
      if (log.size() < capacity) {
        log.put(nextId, bytes);
        nextId += idStep;
      }
    }

    private void change(int bit, boolean on) {
      if (((states >> bit) & 1) != (on ? 1 : 0)) {
        states ^= 1 << bit;
        // Only the lower critical threshold of a fan is passed this way.
        log(record[13] == THRESHOLD ? 2 * bit : bit, on);
      }
    }
  }

  public static final int THRESHOLD = 0x01;
  public static final int REDUNDANCY = 0x0b;
  public static final int SPECIFIC = 0x6f;

  private static final int NOT_PRESENT = 0xcb;
  private static final int INVALID_COMMAND = 0xc1;
  private static final int WRONG_LENGTH = 0xc7;

  private final SimulatedControl control;
  private final List<Sensor> sensors = new ArrayList<>();
  private final Map<String, Sensor> byName = new HashMap<>();
  private final TreeMap<Integer, byte[]> log = new TreeMap<>();
  private int time = 1_767_225_600;
  private int nextId = 1;
  private int idStep = 1;
  private int capacity = 512;
  private boolean overwrites;
  private boolean answering = true;
  private int runs;

  private SimulatedBmc(SimulatedControl control) {
    this.control = control;
  }

  /** Gives the host a BMC with no sensors. */
  public static SimulatedBmc installBare(SimulatedHost host) {
    var bmc = new SimulatedBmc(host.control());
    host.control().installTool("ipmitool", bmc::ipmitool);
    return bmc;
  }

  /** Gives the host a BMC that shows nothing wrong. */
  public static SimulatedBmc install(SimulatedHost host) {
    SimulatedBmc bmc = installBare(host);
    for (int fan = 1; fan <= 6; fan++) {
      bmc.add("FAN" + fan, 0x04, THRESHOLD, 29, fan).measuring(18, 100, 0).set(120, 0);
    }
    for (int supply = 1; supply <= 4; supply++) {
      bmc.add("PSU" + supply, 0x08, SPECIFIC, 10, supply).set(0, 1);
    }
    bmc.add("Fan Redundancy", 0x04, REDUNDANCY, 7, 1).set(0, 1);
    bmc.add("PS Redundancy", 0x08, REDUNDANCY, 7, 1).set(0, 1);
    bmc.add("Inlet Temp", 0x01, THRESHOLD, 7, 1).measuring(1, 1, 0).set(23, 0);
    bmc.add("12V", 0x02, THRESHOLD, 7, 1).measuring(4, 6, -2).set(201, 0);
    bmc.add("CMOS Battery", 0x29, SPECIFIC, 7, 1).set(0, 0);
    for (Event event : Event.values()) {
      if (!bmc.byName.containsKey(event.sensor)) {
        bmc.add(event.sensor, event.type, event.eventType, 34, 1).ownedBy(0x01, 0);
      }
    }
    return bmc;
  }

  /** Adds a sensor with a full record, on the part with that entity id and instance. */
  public Sensor add(String name, int type, int eventType, int entity, int instance) {
    byte[] bytes = new byte[48 + name.length()];
    ByteBuffer record = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    record.putShort((short) (sensors.size() + 1)).put((byte) 0x51).put((byte) 1);
    record.put((byte) (record.capacity() - 5)).put((byte) 0x20).put((byte) 0);
    record.put((byte) (sensors.size() + 1)).put((byte) entity).put((byte) instance);
    record.put(12, (byte) type).put(13, (byte) eventType).putShort(18, (short) 0x7f);
    record.put(20, (byte) 0xc0).put(47, (byte) (0xc0 | name.length()));
    record.put(48, name.getBytes(ISO_8859_1));
    var sensor = new Sensor(bytes);
    sensors.add(sensor);
    byName.put(name, sensor);
    return sensor;
  }

  public Sensor sensor(String name) {
    return requireNonNull(byName.get(name), name);
  }

  public void setFanStopped(int fan, boolean stopped) {
    sensor("FAN" + fan).raw = stopped ? 0 : 120;
    sensor("FAN" + fan).change(1, stopped);
  }

  public void setSupplyFailed(int supply, boolean failed) {
    sensor("PSU" + supply).change(0, true);
    sensor("PSU" + supply).change(1, failed);
  }

  public void setFanRedundancyLost(boolean lost) {
    sensor("Fan Redundancy").set(0, lost ? 2 : 1);
  }

  public void setSupplyRedundancyLost(boolean lost) {
    sensor("PS Redundancy").set(0, lost ? 2 : 1);
  }

  public void setBatteryLow(boolean low) {
    sensor("CMOS Battery").change(0, low);
  }

  /** Its upper thresholds are 38 and 42. */
  public void setInletTemperature(int celsius) {
    sensor("Inlet Temp").set(celsius, (celsius >= 38 ? 0x08 : 0) | (celsius >= 42 ? 0x10 : 0));
  }

  public void log(Event event, boolean asserted) {
    sensor(event.sensor).log(event.offset, asserted);
  }

  public void setClock(Instant now) {
    time = Math.toIntExact(now.getEpochSecond());
  }

  /** As an administrator would. The ids start again. */
  public void clearLog() {
    log.clear();
    nextId = 1;
  }

  /** Gives each entry the id that is this much higher, as some BMCs do when their log rotates. */
  public void renumberLog(int by) {
    var entries = new TreeMap<>(log);
    log.clear();
    entries.forEach((id, entry) -> {
      ByteBuffer.wrap(entry).order(ByteOrder.LITTLE_ENDIAN).putShort((short) (id + by));
      log.put(id + by, entry);
    });
    nextId += by;
  }

  /** How many entries the log holds, how far apart their ids are, and what it does when full. */
  public void shapeLog(int entries, int step, boolean overwritesOldest) {
    capacity = entries;
    idStep = step;
    overwrites = overwritesOldest;
  }

  public void setAnswering(boolean answers) {
    answering = answers;
  }

  /** How often ipmitool has been started. */
  public int runs() {
    return runs;
  }

  private Query.Answer ipmitool(Query query) {
    runs++;
    time++;
    String arguments = String.join(" ", query.arguments());
    if (!control.isPrivileged()) {
      return refusal("Could not open device at /dev/ipmi0 or /dev/ipmi/0 or /dev/ipmidev/0");
    }
    if (!answering) {
      return Query.Answer.none("no answer within " + Durations.format(query.deadline()));
    }
    if (query.file() != null && arguments.equals("sdr dump")) {
      String dump =
          sensors.stream().map(each -> new String(each.record, ISO_8859_1)).collect(joining());
      return new Query.Answer(0, "Dumping Sensor Data Repository", "", dump);
    }
    return query.file() != null && arguments.matches("-l [0-3] exec")
        ? exec(Integer.parseInt(query.arguments().get(1)), query.file())
        : refusal("Invalid command: " + arguments);
  }

  private static Query.Answer refusal(String reason) {
    return new Query.Answer(1, "", reason, "");
  }

  private Query.Answer exec(int lun, String script) {
    var output = new StringBuilder();
    var errors = new StringBuilder();
    for (String line : script.lines().toList()) {
      List<String> words = Texts.words(line);
      List<String> rest = words.subList(1, words.size());
      switch (words.getFirst()) {
        case "echo" -> output.append(String.join(" ", rest)).append(" \n");
        case "raw" -> {
          byte[] reply = reply(lun, rest.stream().map(Integer::decode).toList());
          if (reply.length == 1) {
            errors.append("Unable to send RAW command (rsp=0x%x)\n".formatted(reply[0]));
          } else {
            for (int i = 0; i < reply.length; i++) {
              output.append(i > 0 && i % 16 == 0 ? "\n " : " ");
              output.append(HexFormat.of().toHexDigits(reply[i]));
            }
            output.append('\n');
          }
        }
        default -> errors.append("Invalid command: ").append(words.getFirst()).append('\n');
      }
    }
    return new Query.Answer(errors.isEmpty() ? 0 : 1, output.toString(), errors.toString(), script);
  }

  /** A reply of one byte is the code of a refusal. */
  private byte[] reply(int lun, List<Integer> request) {
    List<Integer> data = request.subList(2, request.size());
    return switch ((request.get(0) << 8) | request.get(1)) {
      case 0x042d -> data.size() == 1 ? reading(lun, data.getFirst()) : refused(WRONG_LENGTH);
      case 0x0a20 -> info(sensors.size(), 0xffff);
      case 0x0a40 -> info(log.size(), 16 * (capacity - log.size()));
      case 0x0a43 ->
          data.size() == 6 ? entry(data.get(2) | (data.get(3) << 8)) : refused(WRONG_LENGTH);
      case 0x0a48 -> littleEndian(4).putInt(time).array();
      default -> refused(INVALID_COMMAND);
    };
  }

  private byte[] reading(int lun, int number) {
    if (number < 1 || number > sensors.size() || sensors.get(number - 1).record[6] != lun) {
      return refused(NOT_PRESENT);
    }
    Sensor sensor = sensors.get(number - 1);
    int reserved = sensor.record[13] == THRESHOLD ? 0xc0 : 0x8000;
    return littleEndian(4)
        .put((byte) sensor.raw)
        .put((byte) (sensor.readable ? 0xc0 : 0xe0))
        .putShort((short) (sensor.states | reserved))
        .array();
  }

  private static byte[] info(int count, int freeBytes) {
    return littleEndian(14)
        .put((byte) 0x51)
        .putShort((short) count)
        .putShort((short) freeBytes)
        .array();
  }

  private byte[] entry(int id) {
    Map.Entry<Integer, byte[]> found = id == 0 ? log.firstEntry() : log.floorEntry(id);
    if (found == null || (id != 0 && id != 0xffff && found.getKey() != id)) {
      return refused(NOT_PRESENT);
    }
    int next = requireNonNullElse(log.higherKey(found.getKey()), 0xffff);
    return littleEndian(18).putShort((short) next).put(found.getValue()).array();
  }

  private static byte[] refused(int code) {
    return new byte[] {(byte) code};
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
