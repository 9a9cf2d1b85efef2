package io.rackmedic.agent.host;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * NVML in a child process, which is started when it is needed and again after it has crashed. A
 * sample may be taken while earlier ones are stuck, and then leaves their GPUs alone.
 */
final class IsolatedNvml implements Nvml {
  /** What has crashed the library is left alone for this long. */
  private static final Duration REST_AFTER_CRASH = Duration.ofMinutes(1);

  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(30);

  /** So that whatever the library leaks at each start cannot add up. */
  private static final int SAMPLES_PER_PROCESS = 1000;

  private static final String WHOLE_LIBRARY = "";
  private static final String USAGE = "usage";

  /** One sample while it is being taken. */
  private static final class Sampling {
    volatile @Nullable Call call;

    /** Whether a later sample has replaced it, or the process was killed on purpose. */
    volatile boolean abandoned;
  }

  /** The library would not open. Its process is gone, so that it holds no device meanwhile. */
  private record Failure(String library, int code) {}

  /** Starts a process for a library's file. */
  interface Starter {
    NvmlProcess start(RootedPaths paths, String library, Runnable onEvent) throws IOException;
  }

  private final RootedPaths paths;
  private final Starter starter;
  private final RestartBackoff backoff;
  private final Clock clock;
  private final List<Sampling> samplings = new CopyOnWriteArrayList<>();
  private final Map<String, Duration> crashedAt = new ConcurrentHashMap<>();
  private volatile @Nullable Failure lastFailure;
  private volatile Runnable onEvent = () -> {};
  private volatile List<String> listedByNvml = List.of();
  private volatile List<String> answering = List.of();

  // Guarded by this.
  private final List<NvmlProcess> killed = new ArrayList<>();
  private @Nullable NvmlProcess process;
  private String library = "";
  private int samples;
  private boolean open;
  private boolean following;

  IsolatedNvml(RootedPaths paths, Clock clock) {
    this(paths, clock, NvmlProcess::new);
  }

  IsolatedNvml(RootedPaths paths, Clock clock, Starter starter) {
    this.paths = paths;
    this.starter = starter;
    this.backoff = new RestartBackoff(clock);
    this.clock = clock;
  }

  @Override
  public NvmlSample sample(List<String> expected) {
    Optional<String> file = paths.driverLibrary(LIBRARY);
    if (file.isEmpty()) {
      return NvmlSample.unavailable(NvmlCode.NO_LIBRARY);
    }
    Failure failure = lastFailure;
    if (failure != null && failure.library().equals(file.get()) && !backoff.tryRestart()) {
      return NvmlSample.unavailable(failure.code());
    }
    lastFailure = null;
    var sampling = new Sampling();
    begin(sampling, file.get());
    try {
      NvmlSample sample = take(sampling, expected);
      if (sampling.abandoned) {
        return NvmlSample.unavailable(NvmlCode.HUNG);
      }
      if (callsForRestart(sample, file.get()) || hasServedLongEnough()) {
        endUnlessStuck();
      }
      return sample;
    } finally {
      samplings.remove(sampling);
    }
  }

  /** The error may be our own process's, so only a new one's counts as the same again. */
  private boolean callsForRestart(NvmlSample sample, String file) {
    if (sample.code() != NvmlCode.SUCCESS) {
      // A crash has its own rest.
      lastFailure = sample.code() == NvmlCode.CRASHED ? null : new Failure(file, sample.code());
      return true;
    }
    if (sample.gpus().stream().anyMatch(gpu -> gpu.code() == NvmlCode.UNKNOWN_ERROR)) {
      return backoff.tryRestart();
    }
    backoff.reset();
    return false;
  }

  @Override
  public void forgetErrors() {
    backoff.reset();
  }

  private synchronized void begin(Sampling sampling, String file) {
    samplings.forEach(earlier -> earlier.abandoned = true);
    samplings.add(sampling);
    // Only a new start reveals a library that was upgraded under the loaded module.
    if (!file.equals(library)) {
      endUnlessStuck();
    }
    library = file;
  }

  private NvmlSample take(Sampling sampling, List<String> expected) {
    NvmlRequest.Opened opened = open(sampling);
    if (opened.code() != NvmlCode.SUCCESS) {
      return NvmlSample.unavailable(opened.code());
    }
    var gpus = new ArrayList<NvmlGpu>();
    for (String pci : addresses(sampling, expected, opened.count())) {
      int reopened = isOpen() ? NvmlCode.SUCCESS : open(sampling).code();
      gpus.add(
          reopened != NvmlCode.SUCCESS
              ? NvmlGpu.unreadable(pci, NvmlCode.CRASHED)
              : ask(sampling, pci, new NvmlRequest.Read(pci), NvmlGpu.class)
                  .orElse(NvmlGpu.unreadable(pci, NvmlCode.CRASHED)));
    }
    gpus.replaceAll(gpu -> withUsage(sampling, gpu));
    // In a pass of its own, so that all GPUs wait for their second sample at the same time.
    gpus.replaceAll(gpu -> withAwaitedActivity(sampling, gpu));
    answering = gpus.stream().filter(NvmlGpu::answers).map(NvmlGpu::pci).toList();
    return new NvmlSample(NvmlCode.SUCCESS, opened.cudaVersion(), List.copyOf(gpus));
  }

  /** Asked apart from the GPU's health, so that a crash here costs no check its readings. */
  private NvmlGpu withUsage(Sampling sampling, NvmlGpu gpu) {
    return gpu.answers() ? gpu.withUsage(askUsage(sampling, gpu, false)) : gpu;
  }

  private NvmlGpu withAwaitedActivity(Sampling sampling, NvmlGpu gpu) {
    NvmlUsage usage = gpu.usage();
    return usage != null && usage.awaitsActivity()
        ? gpu.withUsage(usage.completedBy(askUsage(sampling, gpu, true)))
        : gpu;
  }

  private NvmlUsage askUsage(Sampling sampling, NvmlGpu gpu, boolean onlyActivity) {
    var request = new NvmlRequest.ReadUsage(gpu.pci(), onlyActivity);
    return isOpen()
        ? ask(sampling, gpu.pci(), request, NvmlUsage.class).orElse(NvmlUsage.UNKNOWN)
        : NvmlUsage.UNKNOWN;
  }

  private NvmlRequest.Opened open(Sampling sampling) {
    NvmlRequest.Opened opened =
        ask(sampling, null, new NvmlRequest.Open(), NvmlRequest.Opened.class)
            .orElse(new NvmlRequest.Opened(NvmlCode.CRASHED, 0, null));
    synchronized (this) {
      open |= opened.code() == NvmlCode.SUCCESS;
    }
    return opened;
  }

  /** In some sandboxes the driver's files list fewer GPUs than NVML does. */
  private Set<String> addresses(Sampling sampling, List<String> expected, int count) {
    if (samplings.size() == 1) {
      listedByNvml =
          count <= expected.size()
              ? List.of()
              : ask(sampling, null, new NvmlRequest.ListGpus(count), NvmlRequest.Addresses.class)
                  .map(NvmlRequest.Addresses::all)
                  .orElse(List.of());
    }
    var addresses = new TreeSet<>(expected);
    addresses.addAll(listedByNvml);
    samplings.forEach(
        other -> Optional.ofNullable(other.call).map(Call::gpu).ifPresent(addresses::remove));
    return addresses;
  }

  /** Empty if the process ends before it answers, or has lately done so at the same question. */
  private <T> Optional<T> ask(
      Sampling sampling, @Nullable String gpu, NvmlRequest request, Class<T> type) {
    String subject =
        request instanceof NvmlRequest.ReadUsage ? USAGE : requireNonNullElse(gpu, WHOLE_LIBRARY);
    Duration crashed = crashedAt.get(subject);
    if (crashed != null && clock.monotonic().minus(crashed).compareTo(REST_AFTER_CRASH) < 0) {
      return Optional.empty();
    }
    sampling.call = new Call("", gpu);
    try {
      return Optional.of(
          processFor(sampling)
              .ask(request, type, function -> sampling.call = new Call(function, gpu)));
    } catch (IOException e) {
      if (!sampling.abandoned) {
        crashedAt.put(subject, clock.monotonic());
      }
      return Optional.empty();
    } finally {
      sampling.call = null;
    }
  }

  private synchronized NvmlProcess processFor(Sampling sampling) throws IOException {
    if (sampling.abandoned) {
      throw new IOException("the sample is no longer wanted");
    }
    if (process == null || process.hasEnded()) {
      end();
      process = starter.start(paths, library, () -> onEvent.run());
    }
    return process;
  }

  private synchronized boolean hasServedLongEnough() {
    return ++samples >= SAMPLES_PER_PROCESS;
  }

  private synchronized boolean isOpen() {
    return open && process != null && !process.hasEnded();
  }

  private synchronized void end() {
    killed.removeIf(earlier -> earlier.awaitExit(Duration.ZERO));
    if (process != null) {
      process.kill();
      killed.add(process);
    }
    process = null;
    samples = 0;
    open = false;
    following = false;
  }

  /** A new process would run into it when it opens. */
  private synchronized void endUnlessStuck() {
    if (samplings.stream().allMatch(sampling -> sampling.call == null)) {
      end();
    }
  }

  @Override
  public void onEvent(Runnable listener) {
    onEvent = listener;
  }

  @Override
  public synchronized boolean keepOpen() {
    try {
      if (process != null && open && !following) {
        following = true;
        process.followEvents(answering);
      }
      return isOpen();
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void release() {
    var closing = new Sampling();
    synchronized (this) {
      if (!isOpen() || !samplings.isEmpty()) {
        return;
      }
      // The thread that waits for events holds a device node, and cannot be interrupted.
      if (following) {
        end();
        return;
      }
      open = false;
      samplings.add(closing);
    }
    var _ = ask(closing, null, new NvmlRequest.Close(), String.class);
    samplings.remove(closing);
  }

  @Override
  public boolean terminate() {
    forgetErrors();
    List<NvmlProcess> all;
    synchronized (this) {
      samplings.forEach(sampling -> sampling.abandoned = true);
      end();
      all = List.copyOf(killed);
    }
    return all.stream().allMatch(each -> each.awaitExit(EXIT_TIMEOUT));
  }

  @Override
  public Optional<Call> callInProgress() {
    return samplings.stream()
        .filter(sampling -> !sampling.abandoned)
        .findFirst()
        .map(sampling -> sampling.call);
  }
}
