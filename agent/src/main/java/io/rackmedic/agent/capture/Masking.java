package io.rackmedic.agent.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.log.SavedLine;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.store.ToolReadings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Replaces what identifies a site, each value always by the same made-up one of the same shape. */
final class Masking {
  private static final String HOST_NAME = "/proc/sys/kernel/hostname";
  private static final List<String> SERIAL_FILES =
      List.of("/serial_number", "/unique_id", "/product_serial", "/serial");
  private static final Pattern IDENTIFIER =
      Pattern.compile(
          String.join(
              "|",
              "\\b\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}",
              "(?<=\\b(?:unique_id|hive_id) )\\d{2,20}",
              "(?<=\\b(?:enx|ibx))\\p{XDigit}{12}",
              "(?<=\\bthe client ')[^'\\n]{1,32}",
              // GUIDs, GIDs and IPv6 addresses, then MAC addresses, then IPv4 addresses that are
              // not versions.
              "(?<![\\w:])\\p{XDigit}{4}(?::\\p{XDigit}{4}){3,7}(?![\\w:])",
              "(?<![\\w:])\\p{XDigit}{2}(?::\\p{XDigit}{2}){5,19}(?![\\w:])",
              "(?<![\\w.-])\\d{1,3}(?:\\.\\d{1,3}){3}(?![\\w.])",
              "(?<=INFO: task |s! \\[|SIGBUS to |Killing |: comm )[^:\\n\"\\\\]{1,32}",
              "(?<=nfs: server )[^\\s\"\\\\]+",
              "(?<=Serial Number: )\\w+",
              "(?<=\\bname=)[^,\\n\"\\\\]{1,32}",
              "(?<=\\b(?:[Pp]rocess|thread) )(?!information|pid)[^\\s,\"\\\\]{1,32}"));
  private static final Pattern BUILDER = Pattern.compile("\\([\\w.-]*@[\\w.-]*\\)");

  private final Map<String, String> madeUp = new HashMap<>();
  private final Map<String, String> named = new LinkedHashMap<>();

  Masking(RecordingHost recorded, ToolReadings tools) {
    String host = text(recorded, HOST_NAME);
    named.put(host, "masked-node");
    named.put(host.replaceFirst("\\..*", ""), "masked-node");
    recorded.contents.keySet().stream()
        .filter(path -> SERIAL_FILES.stream().anyMatch(path::endsWith))
        .map(path -> text(recorded, path))
        .forEach(serial -> named.put(serial, makeUp(serial)));
    NvmlSample sample = recorded.sample;
    if (sample != null) {
      sample.gpus().stream()
          .flatMap(gpu -> Stream.ofNullable(gpu.serial()))
          .forEach(serial -> named.put(serial, makeUp(serial)));
    }
    tools.cables().cables().values().forEach(it -> named.put(it.serial(), makeUp(it.serial())));
    // A short one could be any word or number, and is masked only in its own file.
    named
        .keySet()
        .removeIf(
            value -> value.length() < 4 || value.matches("(?i)nvidia|amdgpu|node|live|link|port"));
  }

  private static String text(RecordingHost recorded, String path) {
    return new String(recorded.contents.getOrDefault(path, new byte[0]), UTF_8).strip();
  }

  byte[] file(String path, byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    String masked;
    if (path.equals(HOST_NAME)) {
      masked = "masked-node\n";
    } else if (SERIAL_FILES.stream().anyMatch(path::endsWith)) {
      masked = makeUp(text.strip()) + "\n";
    } else if (path.endsWith("/vpd")) {
      masked = text.contains(PciRoles.BRIDGE_MARK) ? PciRoles.BRIDGE_MARK : "";
    } else if (path.contains("/gids/")) {
      masked = gid(text.strip()) + "\n";
    } else if (path.equals(KernelLog.PATH)) {
      // Anything at all can be in the other lines, so only the drivers' are kept.
      masked =
          text(
              text.lines()
                  .filter(line -> !line.startsWith(" ") && SavedLine.isFitToShare(line))
                  .map(line -> line + "\n")
                  .collect(joining()));
    } else {
      masked =
          path.endsWith("/config")
                  || path.contains("/modules.")
                  || path.startsWith(HostFiles.NVME_LOG_STAND_INS)
              ? text
              : text(text);
    }
    return masked.getBytes(ISO_8859_1);
  }

  String text(String text) {
    String masked =
        BUILDER
            .matcher(IDENTIFIER.matcher(text).replaceAll(found -> makeUp(found.group())))
            .replaceAll("(masked)");
    for (Map.Entry<String, String> value : named.entrySet()) {
      masked =
          masked.replaceAll(
              "(?<![\\w/-])" + Pattern.quote(value.getKey()) + "(?![\\w/-])", value.getValue());
    }
    return masked;
  }

  /** Keeps what tells an empty entry, a link-local address, an IPv4 and an IPv6 one apart. */
  private String gid(String gid) {
    if (gid.matches("[0:]*")) {
      return gid;
    }
    String kept =
        gid.matches("(0000:){5}ffff:.*")
            ? gid.substring(0, 30)
            : gid.startsWith("fe80") ? "fe80" : "";
    return kept + makeUp(gid).substring(kept.length());
  }

  /** Zeros with a serial number at the end, and the separators where they were. */
  private String makeUp(String value) {
    return madeUp.computeIfAbsent(
        value,
        _ -> {
          char[] shape = value.replaceAll("[^:.-]", "0").toCharArray();
          int number = madeUp.size() + 1;
          for (int i = shape.length - 1; i >= 0 && number > 0; i--) {
            if (shape[i] == '0') {
              shape[i] = (char) ('0' + number % 10);
              number /= 10;
            }
          }
          return new String(shape);
        });
  }
}
