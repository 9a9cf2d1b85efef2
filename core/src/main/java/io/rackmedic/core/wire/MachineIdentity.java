package io.rackmedic.core.wire;

import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Traits;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node has said of itself that its BMC can say too.
 *
 * @param machine the hash of its system UUID, as in {@link Traits#MACHINE}
 * @param serial its system's serial number
 */
public record MachineIdentity(@Nullable String machine, @Nullable String serial) {
  /** The name of the serial number among a node's {@link Traits}. */
  public static final String SERIAL_TRAIT = "node.serial";

  private static final int HASH_LENGTH = 32;
  private static final int SHORTEST_SERIAL = 5;

  /** What vendors leave in the firmware of many boards. */
  private static final Set<String> PLACEHOLDER_UUIDS =
      Set.of("03000200-0400-0500-0006-000700080009", "12345678-1234-5678-90ab-cddeefaabbcc");

  private static final Pattern PLACEHOLDER_SERIAL =
      Pattern.compile(
          "(.)\\1*|0?12345(6(7(8(90?)?)?)?)?(ab)?|(tobefilled|default|unknown|none|empty|invalid"
              + "|not(specified|applicable|available|provided|set)).*|.*serial.*");

  public static MachineIdentity asReported(Inventory inventory) {
    Traits traits = inventory.traits();
    return new MachineIdentity(
        inventory.machine().orElse(null),
        traits == null ? null : traits.values().get(SERIAL_TRAIT));
  }

  /** Without a serial number that is only a placeholder. */
  public static MachineIdentity of(Inventory inventory) {
    MachineIdentity reported = asReported(inventory);
    String serial = reported.serial;
    return new MachineIdentity(
        reported.machine, serial == null || isPlaceholderSerial(serial) ? null : serial.strip());
  }

  /** How an agent reports an id. It is hashed, because systemd asks that its own stay private. */
  public static String hashOf(String id) {
    return Secrets.hash("rackmedic " + id.toLowerCase(Locale.ROOT)).substring(0, HASH_LENGTH);
  }

  public boolean isEmpty() {
    return machine == null && serial == null;
  }

  /** Without the parts that do not tell it from the other. */
  public MachineIdentity apartFrom(MachineIdentity other) {
    return new MachineIdentity(
        Objects.equals(machine, other.machine) ? null : machine,
        other.serial != null && hasSerial(other.serial) ? null : serial);
  }

  public boolean hasSerial(String other) {
    return serial != null && serial.equalsIgnoreCase(other.strip());
  }

  /** The UUID is 32 hexadecimal digits, with any punctuation, and in any byte order. */
  public boolean hasUuid(String other) {
    List<String> readings = readingsOf(other);
    return readings.stream().noneMatch(PLACEHOLDER_UUIDS::contains)
        && readings.stream().map(MachineIdentity::hashOf).anyMatch(hash -> hash.equals(machine));
  }

  /**
   * RFC 4122 puts each field's highest byte first, SMBIOS reverses the first three fields, and IPMI
   * reverses the whole. Firmware uses any of them, whichever it should.
   */
  private static List<String> readingsOf(String uuid) {
    String digits = uuid.toLowerCase(Locale.ROOT).replaceAll("[-{}\\s]", "");
    if (!digits.matches("[0-9a-f]{32}") || digits.chars().distinct().count() <= 2) {
      return List.of();
    }
    return Stream.of(digits, reversed(digits))
        .flatMap(whole ->
            Stream.of(
                whole,
                reversed(whole.substring(0, 8))
                    + reversed(whole.substring(8, 12))
                    + reversed(whole.substring(12, 16))
                    + whole.substring(16)))
        .map(hex -> hex.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"))
        .toList();
  }

  private static String reversed(String hexBytes) {
    var result = new StringBuilder();
    for (int end = hexBytes.length(); end > 0; end -= 2) {
      result.append(hexBytes, end - 2, end);
    }
    return result.toString();
  }

  private static boolean isPlaceholderSerial(String serial) {
    String bare = serial.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    return bare.length() < SHORTEST_SERIAL || PLACEHOLDER_SERIAL.matcher(bare).matches();
  }
}
