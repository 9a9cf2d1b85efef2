/*
 * A stand-in for libnvidia-ml.so.1 with two GPUs, so that the binding runs where there is no GPU.
 * The structs are declared as a C compiler lays them out, to hold the binding's offsets to that.
 *
 * Files in the folder CONTROL steer it. For the second GPU: "hang" (its temperature call does not return while the
 * file is there), "segfault" (that call crashes), "unknown" (it gives error 999), "lost" and "busy" (it has two processes).
 * For both: "mismatch", "idle", "warm", "mig", "numa" and "event" (one is announced, and the file is removed).
 * With "gpm-segfault" a GPM sample crashes, and with "gpm-unknown" it gives error 999.
 * While it is initialised, "open" holds the process id. It adds a byte to "entered" for each call that hangs, and to
 * "waiting" for each wait for events. -DOLD leaves out the newer functions, -DBLACKWELL and -DNO_COUNTERS change
 * the NVLink counters, and -DNARROW gives a PCIe link of 8 lanes.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum { OK = 0, BAD_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7, TIMEOUT = 10, LOST = 15, MISMATCH = 18 };
enum { BAD_VERSION = 25, UNKNOWN = 999 };
typedef unsigned int u32;
typedef unsigned long long u64;
typedef struct { u32 index, bus; const char *address; } Gpu;
static Gpu gpus[] = {{0, 0x18, "0000:18:00.0"}, {1, 0x28, "0000:28:00.0"}};

static int is_set(const char *file) { return access(file, F_OK) == 0; }
static void mark(const char *file) { FILE *out = fopen(file, "a"); if (out) { fputc('x', out); fclose(out); } }
static int give(u32 *out, u32 value) { *out = value; return OK; }

int nvmlInit_v2(void) {
  if (is_set(CONTROL "/mismatch")) return MISMATCH;
  FILE *out = fopen(CONTROL "/open", "w");
  if (out) { fprintf(out, "%d", getpid()); fclose(out); }
  return OK;
}

int nvmlShutdown(void) { unlink(CONTROL "/open"); return OK; }
int nvmlSystemGetCudaDriverVersion(u32 *version) { return give(version, 12040); }
int nvmlDeviceGetCount_v2(u32 *count) { return give(count, 2); }
int nvmlDeviceGetHandleByIndex_v2(u32 index, Gpu **gpu) { if (index > 1) return BAD_ARGUMENT; *gpu = &gpus[index]; return OK; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, Gpu **gpu) {
  for (int i = 0; i < 2; i++) {
    if (strcasecmp(address, gpus[i].address) != 0) continue;
    *gpu = &gpus[i];
    return i == 0 ? OK : is_set(CONTROL "/lost") ? LOST : is_set(CONTROL "/unknown") ? UNKNOWN : OK;
  }
  return NOT_FOUND;
}

typedef struct { char legacy[16]; u32 domain, bus, device, id, subsystem; char address[32]; } PciInfo;
int nvmlDeviceGetPciInfo_v3(Gpu *gpu, PciInfo *pci) { *pci = (PciInfo){.bus = gpu->bus}; return OK; }

int nvmlDeviceGetIndex(Gpu *gpu, u32 *index) { return give(index, gpu->index); }
int nvmlDeviceGetName(Gpu *gpu, char *text, u32 size) { snprintf(text, size, "Stand-in \"GPU\""); return OK; }
int nvmlDeviceGetUUID(Gpu *gpu, char *text, u32 size) { snprintf(text, size, "%s-stand-in-%u", gpu->address ? "GPU" : "MIG", gpu->index); return OK; }
int nvmlDeviceGetSerial(Gpu *gpu, char *text, u32 size) { return NOT_SUPPORTED; }
int nvmlDeviceGetCudaComputeCapability(Gpu *gpu, u32 *major, u32 *minor) { *major = 9; return give(minor, 0); }
int nvmlDeviceGetEnforcedPowerLimit(Gpu *gpu, u32 *milliwatts) { return give(milliwatts, 700000); }
int nvmlDeviceGetClockInfo(Gpu *gpu, u32 kind, u32 *megahertz) { return give(megahertz, kind == 1 ? 1980 : kind == 2 ? 2619 : 1); }

/* The second GPU scribbles on its output and then says "not supported". */
int nvmlDeviceGetPowerUsage(Gpu *gpu, u32 *milliwatts) { *milliwatts = 123456; return gpu->index ? NOT_SUPPORTED : OK; }

int nvmlDeviceGetTemperature(Gpu *gpu, u32 sensor, u32 *celsius) {
  if (gpu->index == 1 && is_set(CONTROL "/hang")) mark(CONTROL "/entered");
  while (gpu->index == 1 && is_set(CONTROL "/hang")) usleep(50000);
  if (gpu->index == 1 && is_set(CONTROL "/segfault")) raise(SIGSEGV);
  return give(celsius, (is_set(CONTROL "/warm") ? 61 : 41) + gpu->index);
}

int nvmlDeviceGetMigMode(Gpu *gpu, u32 *now, u32 *next) { *now = *next = 1; return is_set(CONTROL "/mig") ? OK : NOT_SUPPORTED; }
static Gpu mig_device = {2, 0, NULL};
int nvmlDeviceGetMaxMigDeviceCount(Gpu *gpu, u32 *count) { return give(count, 7); }
int nvmlDeviceGetMigDeviceHandleByIndex(Gpu *gpu, u32 index, Gpu **device) { *device = &mig_device; return index == 2 ? OK : NOT_FOUND; }
int nvmlDeviceGetNumaNodeId(Gpu *gpu, u32 *node) { return is_set(CONTROL "/numa") ? give(node, 1) : NOT_SUPPORTED; }

/* As the real library, it refuses a request that names an event which the GPU lacks. */
static u64 registered;
int nvmlEventSetCreate(u64 **set) { *set = &registered; return OK; }
int nvmlDeviceGetSupportedEventTypes(Gpu *gpu, u64 *types) { *types = 0x1f; return OK; }
int nvmlDeviceRegisterEvents(Gpu *gpu, u64 types, u64 *set) { if (types & ~0x1fULL) return NOT_SUPPORTED; *set |= types; return OK; }
int nvmlEventSetWait_v2(u64 *set, void *event, u32 milliseconds) {
  mark(CONTROL "/waiting");
  for (u32 waited = 0; waited < milliseconds; waited += 50) {
    if (*set & 0x8 && unlink(CONTROL "/event") == 0) return OK;
    usleep(50000);
  }
  return TIMEOUT;
}

typedef struct { u32 pid; u64 memory; u32 gpu_instance, compute_instance; } Process;
int nvmlDeviceGetComputeRunningProcesses_v2(Gpu *gpu, u32 *count, Process *list) {
  u32 room = *count;
  *count = gpu->index == 1 && is_set(CONTROL "/busy") ? 2 : 0;
  if (room < *count) return TOO_SMALL;
  for (u32 i = 0; i < *count; i++) list[i] = (Process){4000 + i, 1 << 30, ~0U, ~0U};
  return OK;
}

int nvmlDeviceGetTotalEnergyConsumption(Gpu *gpu, u64 *millijoules) { *millijoules = 7000000123ULL; return gpu->index ? LOST : OK; }
int nvmlDeviceGetEncoderUtilization(Gpu *gpu, u32 *percent, u32 *period) { *period = 167000; return give(percent, 7); }
int nvmlDeviceGetDecoderUtilization(Gpu *gpu, u32 *percent, u32 *period) { *period = 167000; return give(percent, 9); }
int nvmlDeviceGetVirtualizationMode(Gpu *gpu, u32 *mode) { return give(mode, gpu->index ? 2 : 0); }

typedef struct { u32 code, state; char info[128], product[128]; u32 enabled, year; unsigned short time[5]; char status; } License;
typedef struct { int supported; u32 count; License all[3]; } Licenses;
int nvmlDeviceGetGridLicensableFeatures_v4(Gpu *gpu, Licenses *licenses) { *licenses = (Licenses){1, 2, {{.code = 1}, {.state = 1}}}; return OK; }

typedef struct { u32 version; int celsius; } Margin;
int nvmlDeviceGetMarginTemperature(Gpu *gpu, Margin *margin) {
  margin->celsius = -2;
  return margin->version == (1 << 24 | sizeof *margin) ? OK : BAD_VERSION;
}

static u64 milliseconds(void) { struct timespec now; clock_gettime(CLOCK_MONOTONIC, &now); return now.tv_sec * 1000ULL + now.tv_nsec / 1000000; }

/* Each GPM metric is its own id and a quarter. Samples must be of one GPU, in order, and over 100 ms apart. */
#ifndef OLD
typedef struct { Gpu *gpu; u64 at; } Sample;
typedef struct { u32 version, supported; } Support;
typedef struct { u32 id, code; double value; char *names[3]; } GpmMetric;
typedef struct { u32 version, count; Sample *earlier, *later; GpmMetric metrics[333]; } GpmRequest;
int nvmlGpmQueryDeviceSupport(Gpu *gpu, Support *support) { support->supported = 1; return support->version == 1 ? OK : BAD_VERSION; }
int nvmlGpmSampleAlloc(Sample **sample) { *sample = calloc(1, sizeof **sample); return OK; }
int nvmlGpmSampleFree(Sample *sample) { free(sample); return OK; }
int nvmlGpmSampleGet(Gpu *gpu, Sample *sample) {
  if (is_set(CONTROL "/gpm-segfault")) raise(SIGSEGV);
  *sample = (Sample){gpu, milliseconds()};
  return is_set(CONTROL "/gpm-unknown") ? UNKNOWN : OK;
}
int nvmlGpmMetricsGet(GpmRequest *request) {
  if (request->version != 1) return BAD_VERSION;
  if (request->earlier->gpu != request->later->gpu || request->later->at <= request->earlier->at + 100) return BAD_ARGUMENT;
  for (GpmMetric *metric = request->metrics; metric < request->metrics + request->count; metric++) {
    metric->value = metric->id + 0.25;
    metric->code = metric->id == 5 && request->later->gpu->index ? NOT_SUPPORTED : OK;
  }
  return OK;
}
#endif

typedef struct { u32 gpu, memory; } Use;
int nvmlDeviceGetUtilizationRates(Gpu *gpu, Use *use) { *use = is_set(CONTROL "/idle") ? (Use){0, 0} : (Use){97, 35}; return OK; }

int nvmlDeviceGetTotalEccErrors(Gpu *gpu, u32 type, u32 scope, u64 *count) {
  *count = scope != 0 ? 999 : type == 0 ? 5000000000ULL : 0;
  return gpu->index ? NOT_SUPPORTED : OK;
}

int nvmlDeviceGetRemappedRows(Gpu *gpu, u32 *correctable, u32 *uncorrectable, u32 *pending, u32 *failed) {
  *correctable = 3; *uncorrectable = 1; *pending = 0;
  return give(failed, 0);
}

int nvmlDeviceGetNvLinkState(Gpu *gpu, u32 link, u32 *active) { return link < 4 ? give(active, 1) : BAD_ARGUMENT; }

static int is_link_counter(u32 id) {
#if defined(BLACKWELL)
  return id >= 206 && id <= 215;
#elif defined(NO_COUNTERS)
  return 0;
#else
  return id >= 161 && id <= 163;
#endif
}

typedef struct { u32 id, scope; long long timestamp, latency; u32 type, code; union { u32 narrow; u64 wide; } value; } Field;
int nvmlDeviceGetFieldValues(Gpu *gpu, int count, Field *fields) {
  for (Field *field = fields; field < fields + count; field++) {
    field->value.wide = ~0ULL; /* A narrow value must not be read wide. */
    field->code = OK;
    field->type = 1;
    if (field->id == 82) field->value.narrow = 52;
    else if (field->id == 91) field->value.narrow = 4;
    else if ((field->id == 138 || field->id == 139) && field->scope == ~0U) { field->type = 3; field->value.wide = milliseconds() * (field->id - 137); }
    else if (is_link_counter(field->id)) { field->type = 3; field->value.wide = 10 + field->scope; }
    else field->code = NOT_SUPPORTED;
  }
  return OK;
}

typedef struct { u64 total, free, used; } Memory;
int nvmlDeviceGetMemoryInfo(Gpu *gpu, Memory *memory) { *memory = (Memory){80ULL << 30, 69ULL << 30, 11ULL << 30}; return OK; }

#ifndef OLD
typedef struct { u32 version; u64 total, reserved, free, used; } Memory2;
int nvmlDeviceGetMemoryInfo_v2(Gpu *gpu, Memory2 *memory) {
  if (memory->version != (2 << 24 | sizeof *memory)) return BAD_VERSION;
  *memory = (Memory2){memory->version, 80ULL << 30, 1ULL << 30, 69ULL << 30, is_set(CONTROL "/idle") ? 0 : 10ULL << 30};
  return OK;
}

typedef struct { u32 version; unsigned char uuid[16]; u32 status, clique; unsigned char state; u32 health; } Fabric2;
int nvmlDeviceGetGpuFabricInfoV(Gpu *gpu, Fabric2 *fabric) {
  if (fabric->version != (2 << 24 | sizeof *fabric)) return BAD_VERSION;
  fabric->status = 0; fabric->clique = 7; fabric->state = 3;
  return OK;
}
#else
typedef struct { unsigned char uuid[16]; u32 status, clique; unsigned char state; } Fabric;
int nvmlDeviceGetGpuFabricInfo(Gpu *gpu, Fabric *fabric) { *fabric = (Fabric){.clique = 7, .state = 3}; return OK; }
#endif

#ifdef NARROW
int nvmlDeviceGetCurrPcieLinkWidth(void *gpu, unsigned *lanes) { *lanes = 8; return OK; }
#endif
