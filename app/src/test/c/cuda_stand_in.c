/*
 * A stand-in for libcuda.so.1 with 16 MiB of the host's memory, for each GPU, so that the tests of GPUs run
 * where there is none. It does each kernel's work in C, by name: the PTX itself runs only on a real GPU.
 *
 * Files in the folder CONTROL steer it: "stuck" (one bit of memory stays 0), "lazy" (the kernels
 * check nothing), "slip" (one thread's answer is off), "noisy" (copies to the host flip a bit),
 * "ecc" (an uncorrectable error), "unready" (cuInit fails) and "crash". A burn makes "burning".
 * With "bad-link", copies to and from the second GPU flip a bit.
 */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef unsigned long long u64;
static const u64 GOLDEN = 0x9E3779B97F4A7C15ULL;
typedef struct { size_t used; unsigned peers; } Context;
static Context contexts[16], *current;
static void *last_pinned;
static unsigned most_shared = 48 << 10;

static int is_set(const char *file) { return access(file, F_OK) == 0; }
static int give(int *out, int value) { *out = value; return 0; }

int cuInit(unsigned flags) { if (is_set(CONTROL "/crash")) _exit(139); return is_set(CONTROL "/unready") ? 802 : 0; }
int cuGetErrorName(int code, const char **name) { *name = code == 214 ? "CUDA_ERROR_ECC_UNCORRECTABLE" : "CUDA_ERROR_SYSTEM_NOT_READY"; return 0; }
int cuDriverGetVersion(int *version) { return give(version, 12040); }
int cuDeviceGetByPCIBusId(int *device, const char *address) { return give(device, address[5] - '1'); }
int cuDeviceGet(int *device, int ordinal) { return ordinal == 0 ? give(device, 0) : 101; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &contexts[device]; return 0; }
int cuCtxSetCurrent(void *context) { current = context; return 0; }
int cuDeviceCanAccessPeer(int *can, int device, int peer) { return give(can, device != peer); }
int cuCtxSynchronize(void) { return is_set(CONTROL "/ecc") ? 214 : 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Stand-in GPU"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return give(value, attribute == 16 ? 2 : attribute == 75 ? 9 : attribute == 32); }
int cuMemGetInfo_v2(size_t *free, size_t *total) { *free = (16 << 20) - current->used; *total = 16 << 20; return 0; }
int cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { *address = last_pinned = calloc(1, bytes); return 0; }
int cuModuleLoadData(const char **module, const char *ptx) { *module = strdup(ptx); return 0; }
int cuFuncSetAttribute(const char *function, int attribute, int value) { most_shared = value; return attribute != 8 || value > 227 << 10; }
int cuEventCreate(void **event, unsigned flags) { return 0; }
int cuEventRecord(void *event, void *stream) { return 0; }
int cuEventElapsedTime(float *milliseconds, void *start, void *end) { *milliseconds = 1; return 0; }

int cuMemAlloc_v2(void **address, size_t bytes) {
  if (!current) return 201;
  if (bytes > (16 << 20) - current->used) return 2;
  current->used += bytes;
  *address = calloc(1, bytes);
  return 0;
}

int cuModuleGetFunction(const char **function, const char *module, const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  *function = strdup(name);
  return strstr(module, entry) ? 0 : 500;
}

int cuMemcpyAsync(char *to, const char *from, size_t bytes, void *stream) {
  memmove(to, from, bytes);
  if (to == last_pinned && bytes > 1 << 20 && is_set(CONTROL "/noisy")) to[99] ^= 1;
  return 0;
}

int cuCtxEnablePeerAccess(Context *peer, unsigned flags) {
  unsigned bit = 1 << (peer - contexts), was_on = current->peers & bit;
  current->peers |= bit;
  return was_on ? 704 : 0;
}

int cuMemcpyPeerAsync(char *to, Context *target, const char *from, Context *source, size_t bytes, void *stream) {
  memmove(to, from, bytes);
  if ((target == &contexts[1] || source == &contexts[1]) && is_set(CONTROL "/bad-link")) to[99] ^= 1;
  return 0;
}

static u64 pattern(u64 index, u64 seed, u64 mask) {
  u64 mixed = (index + seed) * GOLDEN;
  return mixed ^ (mixed >> 32) ^ mask;
}

static u64 answer(u64 thread, u64 steps) {
  u64 state = thread + 1;
  while (steps--) {
    state = (state ^ (state >> 29)) * GOLDEN;
    union { float number; unsigned bits; } single = {state >> 40};
    union { double number; u64 bits; } wide = {state >> 11};
    single.number = fmaf(single.number, single.number, single.number);
    wide.number = fma(wide.number, wide.number, wide.number);
    state += single.bits + wide.bits;
  }
  return state;
}

static float bf16(const char *operands, int line, int k) {
  const unsigned short(*blocks)[2][8][8] = (const void *)operands;
  union { unsigned bits; float number; } value = {(unsigned)blocks[line / 8][k / 8][line % 8][k % 8] << 16};
  return value.number;
}

static u64 wrong_results(const char *problem, u64 steps, int slips) {
  float a[128][16] = {0}, b[256][16] = {0};
  for (int k = 0; k < 16; k++) {
    for (u64 i = 0; i < steps * 128; i++) a[i % 128][k] += bf16(problem, i % (16 * 128), k);
    for (int i = 0; i < 8 * 256; i++) b[i % 256][k] += bf16(problem + 65536, i, k);
  }
  const float(*start)[32][8][4][2][2] = (const void *)(problem + 131072);
  u64 wrong = 0;
  for (int row = 0; row < 128; row++) {
    for (int column = 0; column < 256; column++) {
      float sum = start[row / 16][column / 8][row % 8][column % 8 / 2][row % 16 / 8][column % 2];
      for (int k = 0; k < 16; k++) sum += a[row][k] * b[column][k];
      wrong += sum + (slips && row + column == 0) != 0x55555;
    }
  }
  return wrong;
}

static void burn(unsigned blocks, const char *problems, u64 count, u64 first, u64 rounds, u64 steps, u64 (*tally)[2]) {
  close(creat(CONTROL "/burning", 0644));
  for (u64 i = 0; i < blocks * rounds; i++) {
    int slips = i % 2 && is_set(CONTROL "/slip");
    tally[i % 2][0]++;
    if (!is_set(CONTROL "/lazy")) tally[i % 2][1] += wrong_results(problems + (first + i) % count * 262144, steps, slips);
  }
}

int cuLaunchKernel(const char *kernel, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads, unsigned block_y,
                   unsigned block_z, unsigned shared, void *stream, u64 **given, void *extra) {
  if (grid_y * grid_z * block_y * block_z != 1 || shared > most_shared || stream || extra) return 1;
  u64 *memory = (u64 *)*given[0], count = *given[1];
  if (strcmp(kernel, "fill") == 0) {
    for (u64 i = 0; i < count; i++) memory[i] = pattern(i, *given[2], *given[3]);
    if (is_set(CONTROL "/stuck")) memory[0x200] &= ~4ULL;
  } else if (strcmp(kernel, "verify") == 0 && !is_set(CONTROL "/lazy")) {
    u64 *tally = (u64 *)*given[4];
    for (u64 i = 0; i < count; i++) {
      if (memory[i] != pattern(i, *given[2], *given[3]) && tally[0]++ == 0) tally[1] = i;
    }
  } else if (strcmp(kernel, "burn") == 0) {
    burn(blocks, (char *)memory, count, *given[2], *given[3], *given[4], (void *)*given[5]);
  } else if (strcmp(kernel, "compute") == 0) {
    for (u64 i = 0; i < (u64)blocks * threads; i++) {
      memory[2 * i] = i < threads ? answer(i, count) : memory[2 * (i % threads)];
      memory[2 * i + 1] = i / threads % 2;
    }
    if (is_set(CONTROL "/slip")) memory[2 * threads]++;
  }
  return 0;
}
