package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A host's files held in memory, for simulated nodes and captures. Folders exist wherever something
 * is in them.
 */
public final class MemoryFiles implements HostFiles {
  private final NavigableMap<String, Entry> entries = new TreeMap<>();

  private sealed interface Entry {}

  private record Content(String latin1) implements Entry {}

  private record Link(String name) implements Entry {}

  private record Other(FileStatus status) implements Entry {}

  private record Broken(String reason) implements Entry {}

  /**
   * Sources look for many files that are not there, and a stack trace is most of what that costs.
   */
  private static final class Missing extends NoSuchFileException {
    private static final long serialVersionUID = 1;

    Missing(String path) {
      super(path);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  public synchronized void putBytes(String path, byte[] bytes) {
    entries.put(path, new Content(new String(bytes, ISO_8859_1)));
  }

  /** Writes a value as sysfs shows it, with a newline. */
  public void put(String path, Object value) {
    putBytes(path, (value + "\n").getBytes(UTF_8));
  }

  /** A link of which only the name can be read: it leads nowhere. */
  public synchronized void putLink(String path, String name) {
    entries.put(path, new Link(name));
  }

  public synchronized void putStatus(String path, FileStatus status) {
    entries.put(path, new Other(status));
  }

  /** A file that is there and fails to be read. */
  public synchronized void putUnreadable(String path, String reason) {
    entries.put(path, new Broken(reason));
  }

  /** Removes a file, or a folder with all in it. */
  public synchronized void remove(String path) {
    entries.remove(path);
    beneath(path).clear();
  }

  @Override
  public synchronized byte[] bytes(String path, int limit) throws IOException {
    return switch (entries.get(path)) {
      case Content(String text) ->
          text.substring(0, Math.min(limit, text.length())).getBytes(ISO_8859_1);
      case Broken(String reason) -> throw new IOException(reason);
      case Link _, Other _ -> throw new IOException("not a regular file");
      case null -> throw new Missing(path);
    };
  }

  @Override
  public synchronized List<String> list(String folder) throws IOException {
    if (entries.get(folder) instanceof Broken(String reason)) {
      throw new IOException("cannot list " + folder + ": " + reason);
    }
    var names = new TreeSet<String>();
    NavigableMap<String, Entry> inside = beneath(folder);
    String path = inside.isEmpty() ? null : inside.firstKey();
    while (path != null) {
      int slash = path.indexOf('/', folder.length() + 1);
      names.add(path.substring(folder.length() + 1, slash < 0 ? path.length() : slash));
      path =
          slash < 0
              ? inside.higherKey(path)
              : inside.ceilingKey(pastEndOf(path.substring(0, slash)));
    }
    return List.copyOf(names);
  }

  @Override
  public synchronized Optional<String> linkName(String path) {
    return entries.get(path) instanceof Link(String name) ? Optional.of(name) : Optional.empty();
  }

  @Override
  public synchronized Optional<FileStatus> status(String path) {
    return switch (entries.get(path)) {
      case Other(FileStatus status) -> Optional.of(status);
      case Content _, Broken _ -> Optional.of(FileStatus.of(FileStatus.Type.REGULAR_FILE));
      case Link _ -> Optional.of(FileStatus.of(FileStatus.Type.DIRECTORY));
      case null ->
          beneath(path).isEmpty()
              ? Optional.empty()
              : Optional.of(FileStatus.of(FileStatus.Type.DIRECTORY));
    };
  }

  /** It sees what is added to the file later. */
  @Override
  public KernelLog openKernelLog() throws IOException {
    var _ = bytes(KernelLog.PATH, 0);
    return new KernelLog() {
      private int position;

      @Override
      public int read(byte[] buffer) {
        byte[] next = slice(KernelLog.PATH, position, buffer.length);
        System.arraycopy(next, 0, buffer, 0, next.length);
        position += next.length;
        return next.length;
      }

      @Override
      public void close() {}
    };
  }

  private synchronized byte[] slice(String path, int from, int limit) {
    return entries.get(path) instanceof Content(String text) && from < text.length()
        ? text.substring(from, Math.min(text.length(), from + limit)).getBytes(ISO_8859_1)
        : new byte[0];
  }

  private NavigableMap<String, Entry> beneath(String folder) {
    return entries.subMap(folder + "/", true, pastEndOf(folder), false);
  }

  /** '0' is the character after '/'. */
  private static String pastEndOf(String folder) {
    return folder + "0";
  }
}
