package io.rackmedic.agent.host;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a host's absolute paths into real ones, as if the process were confined to the root. */
final class RootedPaths {
  private static final int MAX_LINKS = 40;

  private final Path root;

  RootedPaths(Path root) {
    try {
      this.root = root.toRealPath();
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot use " + root + " as the root: " + Texts.reason(e) + ".", e);
    }
    if (!Files.isDirectory(this.root.resolve("proc"))
        && !Files.isDirectory(this.root.resolve("sys"))) {
      throw new BadInputException(root + " is not a host tree: it has neither proc/ nor sys/.");
    }
  }

  Path root() {
    return root;
  }

  boolean isTree() {
    return root.getParent() != null;
  }

  /** In a tree, neither an absolute link nor {@code ..} leads out of it. */
  Path resolve(String path) throws IOException {
    try {
      return isTree() ? confine(path) : Path.of(path);
    } catch (InvalidPathException e) {
      throw new IOException("not a valid path", e);
    }
  }

  /**
   * The same for java.io, or null if it is sure to be absent. Most paths of a tree have no link,
   * which one system call can show.
   */
  @Nullable File resolveForReading(String path) throws IOException {
    if (!isTree()) {
      return new File(path);
    }
    String plain = root + path;
    return switch (path.startsWith("/") && !path.contains("..")
        ? Libc.look(plain)
        : Libc.Sight.UNCLEAR) {
      case THERE -> new File(plain);
      case ABSENT -> null;
      case UNCLEAR -> resolve(path).toFile();
    };
  }

  /**
   * One of NVIDIA's libraries, by its real path where possible, so that after an upgrade we load
   * the new file.
   */
  Optional<String> driverLibrary(String name) {
    for (String folder : Nvml.SEARCH_PATH) {
      try {
        return Optional.of(resolve(folder + "/" + name).toRealPath().toString());
      } catch (IOException e) {
        // Not in this folder.
      }
    }
    return isTree() ? Optional.empty() : Optional.of(name);
  }

  /** Leaves the last component alone, to act on a link itself. */
  Path resolveParent(String path) throws IOException {
    int slash = path.lastIndexOf('/');
    return resolve(path.substring(0, slash + 1)).resolve(path.substring(slash + 1));
  }

  private Path confine(String path) throws IOException {
    var ahead = new ArrayDeque<Path>();
    Path.of(path).forEach(ahead::add);
    Path here = root;
    int links = 0;
    while (!ahead.isEmpty()) {
      Path next = here.resolve(ahead.removeFirst()).normalize();
      if (!next.startsWith(root)) {
        continue;
      }
      if (next.equals(root) || !Files.isSymbolicLink(next)) {
        here = next;
        continue;
      }
      if (++links > MAX_LINKS) {
        throw new IOException("too many levels of symbolic links");
      }
      Path target = Files.readSymbolicLink(next);
      for (int i = target.getNameCount() - 1; i >= 0; i--) {
        ahead.addFirst(target.getName(i));
      }
      here = target.isAbsolute() ? root : here;
    }
    return here;
  }
}
