/*
 * An empty FUSE filesystem: stalling_fuse MOUNT_POINT FILE. While FILE exists, the daemon takes a
 * request and stops itself before it answers. The caller then waits where no signal reaches it.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static void reply(int device, uint64_t request, int error, void *body, size_t size) {
  struct fuse_out_header header = {.len = sizeof header + size, .error = -error, .unique = request};
  struct iovec parts[] = {{&header, sizeof header}, {body, size}};
  if (writev(device, parts, 2) < 0) perror("reply");
}

int main(int count, char **arguments) {
  static uint64_t buffer[8192];
  struct fuse_in_header *request = (struct fuse_in_header *)buffer;
  char options[80];
  int device = open("/dev/fuse", O_RDWR);

  snprintf(options, sizeof options, "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
  if (count != 3 || mount("stalling", arguments[1], "fuse.stalling", 0, options) != 0) {
    perror("mount");
    return 1;
  }
  while (read(device, buffer, sizeof buffer) > 0 || errno == EINTR) {
    if (access(arguments[2], F_OK) == 0) raise(SIGSTOP);
    if (request->opcode == FUSE_INIT) {
      struct fuse_init_out init = {
          .major = FUSE_KERNEL_VERSION, .minor = FUSE_KERNEL_MINOR_VERSION, .max_write = 4096};
      reply(device, request->unique, 0, &init, sizeof init);
    } else if (request->opcode == FUSE_GETATTR) {
      struct fuse_attr_out root = {.attr = {.ino = FUSE_ROOT_ID, .mode = S_IFDIR | 0755, .nlink = 2}};
      reply(device, request->unique, 0, &root, sizeof root);
    } else if (request->opcode == FUSE_STATFS) {
      struct fuse_statfs_out size = {.st = {.blocks = 8, .bavail = 8, .bsize = 512, .frsize = 512}};
      reply(device, request->unique, 0, &size, sizeof size);
    } else if (request->opcode != FUSE_INTERRUPT) {
      reply(device, request->unique, ENOSYS, NULL, 0);
    }
  }
  return 0;
}
