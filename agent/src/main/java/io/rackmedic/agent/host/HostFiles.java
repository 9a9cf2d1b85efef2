package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Read-only access to a host, by absolute path. Sources get nothing more, so they start nothing.
 */
public interface HostFiles {
  /**
   * Linux shows IP addresses in no file. In a tree, a file here named after an interface stands for
   * one.
   */
  String ADDRESS_STAND_INS = "/run/ip-addresses/";

  /** In a tree, a file here named after an NVMe controller stands for its SMART log. */
  String NVME_LOG_STAND_INS = "/run/nvme-health/";

  int NVME_LOG_BYTES = 512;

  /** Up to {@code limit} bytes from the start of a file. */
  byte[] bytes(String path, int limit) throws IOException;

  /** Up to {@code length} bytes from an offset. A real host reads none of those before it. */
  default byte[] bytesAt(String path, int offset, int length) throws IOException {
    byte[] start = bytes(path, offset + length);
    return Arrays.copyOfRange(start, Math.min(offset, start.length), start.length);
  }

  /** The names in a folder, sorted; none if there is no such folder. */
  List<String> list(String folder) throws IOException;

  /** The last component of a symbolic link's target. */
  Optional<String> linkName(String path);

  /** Empty if nothing is there. */
  Optional<FileStatus> status(String path) throws IOException;

  KernelLog openKernelLog() throws IOException;

  /** Starts to tell the listener of changes, where the host announces any. It does not block. */
  default void follow(ChangeListener listener) {}

  /** Whether a network interface has been given an IP address, be it up or down. */
  default boolean hasAddress(String networkInterface) throws IOException {
    return exists(ADDRESS_STAND_INS + networkInterface);
  }

  /** The host's IP addresses, but for loopback. A tree has each in its interface's stand-in. */
  default List<String> addresses() throws IOException {
    return optionalList(ADDRESS_STAND_INS).stream()
        .flatMap(name -> value(ADDRESS_STAND_INS + name).stream())
        .toList();
  }

  /** How each filesystem answers, by mount point. It returns even if they do not. */
  default Map<String, FilesystemStatus> filesystems(List<FilesystemQuery> queries) {
    var answers = new HashMap<String, FilesystemStatus>();
    for (FilesystemQuery query : queries) {
      value(FilesystemQuery.standIn(query.point()))
          .ifPresent(text -> answers.put(query.point(), FilesystemStatus.parse(text)));
    }
    return answers;
  }

  /** The SMART logs of those of these controllers that give one within a few seconds. */
  default Map<String, byte[]> nvmeHealthLogs(List<String> controllers) throws IOException {
    var logs = new HashMap<String, byte[]>();
    for (String controller : controllers) {
      if (exists(NVME_LOG_STAND_INS + controller)) {
        logs.put(controller, bytes(NVME_LOG_STAND_INS + controller, NVME_LOG_BYTES));
      }
    }
    return logs;
  }

  default String text(String path) throws IOException {
    try {
      return new String(bytes(path, 4 << 20), UTF_8);
    } catch (IOException e) {
      throw new IOException("cannot read " + path + ": " + Texts.reason(e));
    }
  }

  /** A file's text, for when the reason for its absence makes no difference. */
  default Optional<String> optionalText(String path) {
    try {
      return Optional.of(text(path));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The one short line of a sysfs attribute. Empty if it is unreadable, blank or binary. */
  default Optional<String> value(String path) {
    try {
      byte[] bytes = bytes(path, 256);
      int end = 0;
      while (end < bytes.length && bytes[end] != '\n' && bytes[end] != '\r') {
        end++;
      }
      String line = new String(bytes, 0, end, ISO_8859_1).strip();
      return !line.isEmpty() && Texts.isPlainAscii(line.replace('\t', ' '))
          ? Optional.of(line)
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** An attribute that holds one number. */
  default Optional<Long> number(String path) {
    return value(path).flatMap(Numbers::parse);
  }

  default boolean exists(String path) {
    try {
      return status(path).isPresent();
    } catch (IOException e) {
      return false;
    }
  }

  /** Like {@link #list}, for a folder that may well be unreadable. */
  default List<String> optionalList(String folder) {
    try {
      return list(folder);
    } catch (IOException e) {
      return List.of();
    }
  }
}
