package io.rackmedic.agent.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.FilesystemQuery;
import io.rackmedic.agent.host.FilesystemStatus;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.core.text.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A host that remembers each answer that it gives, and gives the same one when asked again. */
final class RecordingHost implements HostFiles, Nvml {
  /** So that a storm cannot keep a capture from ending. */
  private static final int MAX_READS = 500_000;

  final Map<String, byte[]> contents = new ConcurrentHashMap<>();
  final Map<String, FileStatus> statuses = new ConcurrentHashMap<>();
  final Map<String, String> links = new ConcurrentHashMap<>();
  final Map<String, String> unreadable = new ConcurrentHashMap<>();
  volatile @Nullable NvmlSample sample;

  private final Host host;
  private final Set<String> cutShort = ConcurrentHashMap.newKeySet();

  private final int mostLogBytes;

  RecordingHost(Host host, int mostLogBytes) {
    this.mostLogBytes = mostLogBytes;
    this.host = host;
  }

  Host asHost() {
    return new Host(this, host.control(), this);
  }

  @Override
  public byte[] bytes(String path, int limit) throws IOException {
    byte[] known = contents.get(path);
    if (known != null && (known.length >= limit || !cutShort.contains(path))) {
      return Arrays.copyOf(known, Math.min(limit, known.length));
    }
    try {
      byte[] bytes = host.files().bytes(path, limit);
      contents.put(path, bytes);
      if (bytes.length == limit) {
        cutShort.add(path);
      } else {
        cutShort.remove(path);
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw e;
    } catch (IOException e) {
      unreadable.put(path, Texts.reason(e));
      throw e;
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try {
      List<String> names = host.files().list(folder);
      names.forEach(name ->
          statuses.putIfAbsent(folder + "/" + name, FileStatus.of(FileStatus.Type.SPECIAL_FILE)));
      return names;
    } catch (IOException e) {
      unreadable.put(folder, Texts.reason(e).replace("cannot list " + folder + ": ", ""));
      throw e;
    }
  }

  @Override
  public Optional<String> linkName(String path) {
    Optional<String> name = host.files().linkName(path);
    name.ifPresent(target -> links.put(path, target));
    return name;
  }

  @Override
  public Optional<FileStatus> status(String path) throws IOException {
    Optional<FileStatus> status = host.files().status(path);
    status.ifPresent(found -> statuses.put(path, found));
    return status;
  }

  @Override
  public boolean hasAddress(String networkInterface) throws IOException {
    boolean has = host.files().hasAddress(networkInterface);
    if (has) {
      contents.put(ADDRESS_STAND_INS + networkInterface, new byte[0]);
    }
    return has;
  }

  @Override
  public Map<String, FilesystemStatus> filesystems(List<FilesystemQuery> queries) {
    Map<String, FilesystemStatus> answers = host.files().filesystems(queries);
    answers.forEach((point, status) ->
        contents.put(FilesystemQuery.standIn(point), status.text().getBytes(UTF_8)));
    return answers;
  }

  @Override
  public Map<String, byte[]> nvmeHealthLogs(List<String> controllers) throws IOException {
    Map<String, byte[]> logs = host.files().nvmeHealthLogs(controllers);
    logs.forEach((controller, log) -> contents.put(NVME_LOG_STAND_INS + controller, log));
    return logs;
  }

  /** Takes the whole log at once, and hands out the copy. */
  @Override
  public KernelLog openKernelLog() throws IOException {
    var records = new ArrayDeque<byte[]>();
    long size = 0;
    try (KernelLog log = host.files().openKernelLog()) {
      byte[] buffer = new byte[KernelLog.BUFFER_BYTES];
      for (int count = log.read(buffer), reads = 0;
          count > 0 && reads < MAX_READS;
          count = log.read(buffer), reads++) {
        records.add(Arrays.copyOf(buffer, count));
        size += count;
        while (size > mostLogBytes) {
          size -= records.remove().length;
        }
      }
    } catch (IOException e) {
      unreadable.put(KernelLog.PATH, Texts.reason(e));
      throw e;
    }
    var all = new ByteArrayOutputStream();
    records.forEach(all::writeBytes);
    contents.put(KernelLog.PATH, all.toByteArray());
    var copy = new MemoryFiles();
    copy.putBytes(KernelLog.PATH, all.toByteArray());
    return copy.openKernelLog();
  }

  @Override
  public NvmlSample sample(List<String> expected) {
    NvmlSample taken = host.nvml().sample(expected).withoutUsage();
    // One that was stuck and given up says less than the later one.
    sample = taken.code() == NvmlCode.HUNG ? sample : taken;
    return taken;
  }

  @Override
  public void release() {
    host.nvml().release();
  }

  @Override
  public Optional<Call> callInProgress() {
    return host.nvml().callInProgress();
  }
}
