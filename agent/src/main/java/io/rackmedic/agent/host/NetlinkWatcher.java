package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows the kernel's netlink broadcasts. Neither socket keeps a module or a device in use. */
@SuppressWarnings("ImmutableEnumChecker") // The sets are never changed.
enum NetlinkWatcher implements Watcher {
  /** The kernel's own group, not udev's. */
  UEVENTS(15, 0x1, EnumSet.of(Change.MODULES, Change.DEVICES)),
  /** The groups for links, and for IPv4 and IPv6 addresses. */
  ROUTES(0, 0x1 | 0x10 | 0x100, EnumSet.of(Change.INTERFACES));

  private static final int BUFFER_BYTES = 8192;
  private static final Pattern SUBSYSTEM =
      Pattern.compile("\0SUBSYSTEM=(?:(module)|pci|infiniband\\w*)\0");

  private final int protocol;
  private final int groups;
  private final Set<Change> changes;

  NetlinkWatcher(int protocol, int groups, Set<Change> changes) {
    this.protocol = protocol;
    this.groups = groups;
    this.changes = changes;
  }

  @Override
  public Set<Change> changes() {
    return changes;
  }

  @Override
  public void follow(ChangeListener listener) throws IOException {
    int socket = Libc.openNetlink(protocol, groups);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(BUFFER_BYTES);
      listener.following(changes, true);
      while (true) {
        int count = Libc.read(socket, buffer);
        if (this == ROUTES || count == Libc.MESSAGES_LOST) {
          changes.forEach(listener::changed);
        } else {
          changeIn(new String(buffer.asSlice(0, count).toArray(JAVA_BYTE), ISO_8859_1))
              .ifPresent(listener::changed);
        }
      }
    } finally {
      Libc.close(socket);
    }
  }

  static Optional<Change> changeIn(String uevent) {
    return Optional.of(SUBSYSTEM.matcher(uevent))
        .filter(Matcher::find)
        .map(found -> found.group(1) == null ? Change.DEVICES : Change.MODULES);
  }
}
