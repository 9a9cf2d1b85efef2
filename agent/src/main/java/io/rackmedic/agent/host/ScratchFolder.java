package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.util.Map;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A private folder for one run of the site's code. */
record ScratchFolder(Path folder, boolean isHome) {
  private static final Logger LOG = Logger.getLogger(ScratchFolder.class.getName());

  static ScratchFolder make(Path parent, @Nullable String user) throws IOException {
    if (!Files.isDirectory(parent)) {
      throw new IOException("the scratch folder " + parent + " does not exist: set probes.scratch");
    }
    var scratch = new ScratchFolder(Files.createTempDirectory(parent, "rackmedic-"), user != null);
    try {
      if (user != null && DataFolder.runsAsRoot()) {
        Files.setOwner(
            scratch.folder,
            parent.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user));
      }
    } catch (IOException e) {
      scratch.remove();
      throw e;
    }
    return scratch;
  }

  /** Compilers such as Triton's cache beneath the home folder. */
  Map<String, String> variables() {
    return isHome
        ? Map.of("TMPDIR", folder.toString(), "HOME", folder.toString())
        : Map.of("TMPDIR", folder.toString());
  }

  /**
   * Root deletes what another user made, so it goes by open folders: a link swapped in leads it
   * nowhere.
   */
  void remove() {
    try (DirectoryStream<Path> parent =
        Files.newDirectoryStream(requireNonNull(folder.getParent()))) {
      remove((SecureDirectoryStream<Path>) parent, requireNonNull(folder.getFileName()));
    } catch (IOException | DirectoryIteratorException e) {
      LOG.warning("Cannot remove " + folder + ": " + Texts.reason(e));
    }
  }

  private static void remove(SecureDirectoryStream<Path> parent, Path name) throws IOException {
    if (!parent
        .getFileAttributeView(name, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
        .readAttributes()
        .isDirectory()) {
      parent.deleteFile(name);
      return;
    }
    try (SecureDirectoryStream<Path> inside =
        parent.newDirectoryStream(name, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : inside) {
        remove(inside, requireNonNull(entry.getFileName()));
      }
    }
    parent.deleteDirectory(name);
  }
}
