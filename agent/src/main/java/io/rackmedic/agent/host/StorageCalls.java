package io.rackmedic.agent.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The system calls to this machine's filesystems and drives. None holds its caller for long. */
final class StorageCalls {
  private final FilesystemCalls disks = new FilesystemCalls(null);
  private final MountProcess mounts;

  // The kernel ends a command that a drive does not answer, so these need no process of their own.
  private final PendingCalls<String, Optional<byte[]>> drives =
      new PendingCalls<>(StorageCalls::healthLog);

  StorageCalls(RootedPaths paths) {
    mounts = new MountProcess(paths);
  }

  Map<String, FilesystemStatus> filesystems(List<FilesystemQuery> queries) {
    var answers = new HashMap<String, FilesystemStatus>();
    for (boolean mayHang : List.of(false, true)) {
      List<FilesystemQuery> some =
          queries.stream().filter(query -> query.mayHang() == mayHang).toList();
      List<FilesystemStatus> found = mayHang ? mounts.ask(some) : disks.ask(some);
      for (int i = 0; i < some.size(); i++) {
        answers.put(some.get(i).point(), found.get(i));
      }
    }
    return answers;
  }

  Map<String, byte[]> healthLogs(List<String> controllers) throws IOException {
    Libc.link();
    var logs = new HashMap<String, byte[]>();
    drives
        .ask(controllers, FilesystemQuery.PATIENCE)
        .forEach((controller, log) -> log.ifPresent(bytes -> logs.put(controller, bytes)));
    return logs;
  }

  private static Optional<byte[]> healthLog(String controller) {
    try {
      return Optional.of(Libc.nvmeHealthLog(Path.of("/dev", controller)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
