/*
 * A stand-in for libnccl.so.2 over the stand-in for CUDA, for one process or two. As in the real one,
 * rank 0 listens at the id's address only if NCCL_COMM_ID is set, and a peer needs the id's key.
 *
 * Files in the folder CONTROL steer it: "old-nccl" (version 2.12), "bad-sum" (one sum is off) and
 * "stalled" (starting never ends).
 */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef union { char bytes[128]; struct { unsigned long long key; struct sockaddr_in root; }; } Id;

static Id id;
static int ranks, first_rank, local_ranks, queued, peer = -1;
static const unsigned *sources[16];
static unsigned *targets[16];
static size_t count;
static const char *last_error = "";

static int is_set(const char *file) { return access(file, F_OK) == 0; }
static int fail(int code, const char *why) { last_error = why; return code; }

int ncclGetVersion(int *version) { *version = is_set(CONTROL "/old-nccl") ? 21212 : 22809; return 0; }
const char *ncclGetLastError(void *communicator) { return last_error; }
int ncclGetUniqueId(Id *out) { *out = (Id){.key = 1, .root.sin_family = AF_INET}; return 0; }
int ncclGroupStart(void) { return 0; }
int ncclCommDestroy(void *communicator) { return 0; }

int ncclCommInitRank(long *communicator, int all, Id given, int rank) {
  if (rank >= all || (local_ranks && rank != first_rank + local_ranks)) return fail(4, "a rank is out of place");
  if (!local_ranks) first_rank = rank;
  id = given;
  ranks = all;
  *communicator = ++local_ranks;
  return 0;
}

int ncclAllReduce(const unsigned *from, unsigned *to, size_t elements, int type, int operation, long communicator, void *stream) {
  if (type != 2 || operation != 0 || communicator != queued + 1) return fail(4, "only sums of int32, from each GPU in turn");
  sources[queued] = from;
  targets[queued++] = to;
  count = elements;
  return 0;
}

static int meet(void) {
  unsigned long long key = 0;
  if (first_rank == 0) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (!getenv("NCCL_COMM_ID") || bind(listener, (void *)&id.root, sizeof id.root) || listen(listener, 1)) return fail(2, "cannot listen");
    peer = accept(listener, NULL, NULL);
    return recv(peer, &key, sizeof key, MSG_WAITALL) > 0 && key == id.key ? 0 : fail(6, "wrong key");
  }
  while (connect(peer = socket(AF_INET, SOCK_STREAM, 0), (void *)&id.root, sizeof id.root)) {
    close(peer);
    usleep(100000);
  }
  return send(peer, &id.key, sizeof key, 0) < 0 ? fail(2, "cannot send") : 0;
}

static int add_peers(unsigned *sum, size_t bytes) {
  unsigned *theirs = malloc(bytes);
  int done = (first_rank == 0 || send(peer, sum, bytes, 0) == bytes) && recv(peer, theirs, bytes, MSG_WAITALL) == bytes &&
             (first_rank != 0 || send(peer, sum, bytes, 0) == bytes);
  for (size_t i = 0; i < count; i++) sum[i] += theirs[i];
  free(theirs);
  return done ? 0 : fail(6, "the peer has gone");
}

int ncclGroupEnd(void) {
  while (is_set(CONTROL "/stalled")) sleep(1);
  if (!queued) return ranks > local_ranks ? meet() : 0;
  unsigned *sum = calloc(count, 4);
  for (size_t i = 0; i < count * queued; i++) sum[i % count] += sources[i / count][i % count];
  int code = peer < 0 ? 0 : add_peers(sum, count * 4);
  while (queued) memcpy(targets[--queued], sum, count * 4);
  if (is_set(CONTROL "/bad-sum")) targets[local_ranks - 1][count - 1]++;
  free(sum);
  return code;
}
