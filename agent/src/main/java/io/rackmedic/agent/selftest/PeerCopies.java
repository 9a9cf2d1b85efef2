package io.rackmedic.agent.selftest;

import io.rackmedic.agent.host.Cuda;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlLibrary;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Copies checked data between every two GPUs, in a process of its own, and prints what it measured.
 */
public final class PeerCopies {
  /** The most that one line of output holds. */
  public static final int MAX_GPUS = 16;

  private static final long BYTES = 512L << 20;

  private final Path root;
  private final List<String> addresses;
  private final List<Gpu> gpus = new ArrayList<>();

  /** The GPUs that are being worked with. */
  private List<Integer> busy = List.of();

  private record Gpu(Cuda cuda, MemoryTest memory, NvmlGpu before) {}

  private PeerCopies(Path root, List<String> addresses) {
    this.root = root;
    this.addresses = addresses;
  }

  /** The host's root, whether it is a drill, and the GPUs' addresses. */
  public static void main(String[] args) {
    var test = new PeerCopies(Path.of(args[0]), Stream.of(args).skip(2).toList());
    CopyMatrix matrix;
    try {
      matrix = test.run(Boolean.parseBoolean(args[1]));
    } catch (IOException e) {
      boolean blamesGpu = e instanceof Cuda.CallException call && call.blamesGpu();
      matrix = CopyMatrix.brokenOff(Texts.reason(e), blamesGpu ? test.busy : List.of());
    }
    System.out.println(SelfTest.RESULT + Json.write(matrix));
  }

  private CopyMatrix run(boolean drill) throws IOException {
    NvmlLibrary nvml = NvmlLibrary.at(root);
    for (String pci : addresses) {
      Optional<String> occupied = nvml.whyNotIdle(pci, false);
      if (occupied.isPresent()) {
        throw new IOException(pci + ": " + occupied.get());
      }
    }
    for (String pci : addresses) {
      busy = List.of(gpus.size());
      var cuda = new Cuda(root, pci);
      cuda.load(TextFiles.resource(SelfTest.class, "kernels.ptx"));
      var memory =
          new MemoryTest(cuda, Math.min(0.25, (double) BYTES / (double) cuda.memory().free()));
      // Its own memory, and the check itself, must work before a link can be judged.
      Optional<String> fault = memory.run(0, false);
      if (fault.isPresent()) {
        return CopyMatrix.brokenOff(fault.get(), busy);
      }
      gpus.add(new Gpu(cuda, memory, nvml.read(pci)));
    }
    var rows = new ArrayList<CopyMatrix.Row>();
    for (int from = 0; from < gpus.size(); from++) {
      rows.add(copyFrom(from, drill && from == 0));
    }
    List<CopyMatrix.Row> counted =
        IntStream.range(0, gpus.size())
            .mapToObj(gpu ->
                withCounters(rows.get(gpu), gpus.get(gpu).before(), nvml.read(addresses.get(gpu))))
            .toList();
    return new CopyMatrix(gpus.getFirst().cuda().name(), counted, null, List.of());
  }

  private CopyMatrix.Row copyFrom(int from, boolean drill) throws IOException {
    Gpu source = gpus.get(from);
    var speeds = new ArrayList<Integer>();
    int wrong = 0;
    int direct = 0;
    for (int to = 0; to < gpus.size(); to++) {
      if (to == from) {
        speeds.add(0);
        continue;
      }
      busy = List.of(from, to);
      Gpu target = gpus.get(to);
      direct += source.cuda().reach(target.cuda()) && target.cuda().reach(source.cuda()) ? 1 : 0;
      long bytes = Math.min(source.memory().bytes(), target.memory().bytes());
      long seed = (long) (from * MAX_GPUS + to) << 40;
      source.memory().fill(source.memory().start(), bytes, seed, 0);
      target.memory().fill(target.memory().start(), bytes, seed, -1);
      if (drill) {
        source.memory().flipBit(0);
      }
      target.cuda().synchronize();
      speeds.add(
          (int)
              Math.round(
                  CopyTest.gigabytesPerSecond(
                      source.cuda(),
                      bytes,
                      () ->
                          source
                              .cuda()
                              .copyTo(
                                  target.cuda(),
                                  target.memory().start(),
                                  source.memory().start(),
                                  bytes))));
      wrong |=
          target.memory().verify(target.memory().start(), bytes, seed, 0).words() > 0 ? 1 << to : 0;
    }
    return new CopyMatrix.Row(speeds, wrong, direct, 0, 0, 0);
  }

  private static CopyMatrix.Row withCounters(CopyMatrix.Row row, NvmlGpu before, NvmlGpu after) {
    ToLongFunction<NvmlValue> rise =
        counter ->
            before
                .get(counter)
                .flatMap(first -> after.get(counter).map(last -> Math.max(0, last - first)))
                .orElse(0L);
    int lost =
        after.get(NvmlValue.NVLINKS_ACTIVE).isPresent()
            ? Math.max(0, before.activeNvlinks() - after.activeNvlinks())
            : 0;
    return new CopyMatrix.Row(
        row.speeds(),
        row.wrong(),
        row.direct(),
        before.activeNvlinks(),
        lost + rise.applyAsLong(NvmlValue.NVLINK_RECOVERIES),
        rise.applyAsLong(NvmlValue.NVLINK_REPLAYS) + rise.applyAsLong(NvmlValue.NVLINK_CRC_ERRORS));
  }
}
