package io.rackmedic.agent.system;

import static java.util.Objects.requireNonNullElse;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of the kernel's table of mounts.
 *
 * @param device the same for all mounts of one filesystem
 * @param mountedReadOnly whether this mount was made so, whatever the filesystem's own state
 * @param options the filesystem's own, as far as any check reads them
 */
public record Mount(
    String point,
    String device,
    String type,
    String source,
    boolean mountedReadOnly,
    Set<String> options) {
  /** These turn read-only, or shut down, after an error. */
  private static final Set<String> DISKS = Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs");

  /** The root of a diskless node. */
  private static final Set<String> IN_MEMORY = Set.of("tmpfs", "overlay", "rootfs");

  private static final Set<String> NETWORKED =
      Set.of(
          "nfs",
          "nfs4",
          "lustre",
          "gpfs",
          "beegfs",
          "wekafs",
          "ceph",
          "cifs",
          "smb3",
          "panfs",
          "glusterfs",
          "pvfs2",
          "afs",
          "virtiofs",
          "fuse");

  /** These show the node's own state. */
  private static final Set<String> LOCAL_FUSE =
      Set.of("fuse.lxcfs", "fuse.snapfuse", "fuse.squashfuse");

  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2})");
  private static final Pattern SERVER = Pattern.compile("//([^/]+)/.*|(.+?):/.*");

  /** Whether a server, or a daemon that speaks for one, is behind this type of filesystem. */
  static boolean isNetworked(String type) {
    return NETWORKED.contains(type) || (type.startsWith("fuse.") && !LOCAL_FUSE.contains(type));
  }

  boolean isNetworked() {
    return isNetworked(type);
  }

  boolean isDisk() {
    return DISKS.contains(type);
  }

  /** A file or a remote volume that is mounted as a disk, as a job's prolog may do. */
  boolean isOnVirtualDisk() {
    return source.matches("/dev/(loop|nbd|rbd)\\d.*");
  }

  boolean isLocalStorage() {
    return isDisk() || type.equals("zfs") || (point.equals("/") && IN_MEMORY.contains(type));
  }

  boolean isAutomounter() {
    return type.equals("autofs");
  }

  /** A user's own FUSE mount, or the BeeGFS that was made for one job. */
  boolean belongsToAJob() {
    return source.equals("beegfs_ondemand")
        || options.stream().anyMatch(it -> it.startsWith("user_id=") && !it.equals("user_id=0"));
  }

  boolean isReadOnly() {
    return options.contains("ro");
  }

  /** The host in the source. GPFS and BeeGFS name none, so there it is the source itself. */
  String server() {
    Matcher named = SERVER.matcher(source);
    return named.matches() ? requireNonNullElse(named.group(1), named.group(2)) : source;
  }

  String describe() {
    return point + " (" + type + " " + (isNetworked() ? "from " : "on ") + source + ")";
  }

  static boolean holds(String folder, String path) {
    return path.startsWith(folder)
        && (folder.equals("/") || path.equals(folder) || path.charAt(folder.length()) == '/');
  }

  /** Without doubled slashes, or one at the end. */
  static String tidy(String path) {
    return path.replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
  }

  static String escape(String field) {
    return field
        .replace("\\", "\\134")
        .replace(" ", "\\040")
        .replace("\t", "\\011")
        .replace("\n", "\\012");
  }

  /** The kernel and fstab write a blank as {@code \040}. */
  static String unescape(String field) {
    return field.indexOf('\\') < 0
        ? field
        : ESCAPE
            .matcher(field)
            .replaceAll(code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
