package io.rackmedic.agent.host;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Follows folders with inotify, which holds none of them open. Device nodes need this, since
 * nothing else announces that one was deleted. A host tree has no kernel, so there it also follows
 * the files that show the modules.
 */
record FolderWatcher(RootedPaths paths) implements Watcher {
  /** A folder that comes with a mount is announced by nothing. */
  private static final int SECONDS_BETWEEN_SEARCHES = 60;

  private static final List<String> DEVICE_FOLDERS =
      List.of(
          "/dev", "/dev/infiniband", "/dev/nvidia-caps", "/dev/dri", Nvml.OPERATOR_ROOT + "/dev");
  private static final List<String> MODULE_FOLDERS = List.of("/proc", "/sys/module");

  @Override
  public Set<Change> changes() {
    return paths.isTree()
        ? Set.of(Change.DEVICE_NODES, Change.MODULES)
        : Set.of(Change.DEVICE_NODES);
  }

  @Override
  public void follow(ChangeListener listener) throws IOException, InterruptedException {
    try (WatchService service = FileSystems.getDefault().newWatchService()) {
      Map<WatchKey, Change> watched = register(service);
      listener.following(changes(), true);
      while (true) {
        WatchKey key = service.poll(SECONDS_BETWEEN_SEARCHES, TimeUnit.SECONDS);
        Change change = key == null ? null : watched.get(key);
        if (key != null) {
          var _ = key.pollEvents();
          key.reset();
        }
        // First, so that nothing is made in a new folder between the reading and the watch.
        watched = register(service);
        if (change != null) {
          listener.changed(change);
        }
      }
    }
  }

  private Map<WatchKey, Change> register(WatchService service) throws IOException {
    var watched = new HashMap<WatchKey, Change>();
    // Not modifications: each write to /dev/null or a terminal would be one.
    add(watched, service, DEVICE_FOLDERS, Change.DEVICE_NODES, ENTRY_CREATE, ENTRY_DELETE);
    if (paths.isTree()) {
      add(
          watched,
          service,
          MODULE_FOLDERS,
          Change.MODULES,
          ENTRY_CREATE,
          ENTRY_DELETE,
          ENTRY_MODIFY);
    }
    return watched;
  }

  private void add(
      Map<WatchKey, Change> watched,
      WatchService service,
      List<String> folders,
      Change change,
      WatchEvent.Kind<?>... events)
      throws IOException {
    for (String folder : folders) {
      try {
        watched.put(paths.resolve(folder).register(service, events), change);
      } catch (NoSuchFileException | NotDirectoryException e) {
        // It is looked for again.
      }
    }
  }
}
