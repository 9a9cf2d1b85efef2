package io.rackmedic.agent.host;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The child process that asks network mounts. The kernel lets no process end while one of its
 * threads waits for certain filesystems, so neither the agent nor {@code check} may make that call.
 */
public final class MountServer {
  private MountServer() {}

  /** Answers {@link MountProcess} on standard output, until standard input ends. */
  public static void main(String[] arguments) {
    var in = new DataInputStream(System.in);
    var out = new DataOutputStream(new BufferedOutputStream(System.out));
    try {
      var calls = new FilesystemCalls(locks());
      while (true) {
        var queries = new ArrayList<FilesystemQuery>();
        for (int left = in.readInt(); left > 0; left--) {
          queries.add(new FilesystemQuery(in.readUTF(), in.readUTF(), true));
        }
        for (FilesystemStatus status : calls.ask(queries)) {
          out.writeUTF(status.text());
        }
        out.flush();
      }
    } catch (IOException e) {
      Runtime.getRuntime().halt(0);
    }
  }

  /** Only root may open it, or any user could make a mount seem to hang. */
  private static @Nullable FileChannel locks() {
    try {
      Path folder = Path.of("/run/rackmedic");
      LinuxControl.makeFolder(folder);
      return FileChannel.open(
          folder.resolve("mounts.lock"),
          Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (IOException e) {
      return null;
    }
  }
}
