package io.rackmedic.agent.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostControl.Ownership;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.store.ToolReadings;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Checks a capture as if it were the node, at the moment it was taken. Nothing is unpacked to disk.
 */
public final class CaptureReader {
  private static final int MAX_BYTES = 128 << 20;
  private static final int MAX_ENTRIES = 100_000;

  private CaptureReader() {}

  /**
   * Reads an archive, ready to be judged.
   *
   * @param name what to call it in a complaint
   */
  public static LocalCheck open(InputStream archive, String name) {
    var entries = new HashMap<String, byte[]>();
    int room = MAX_BYTES;
    try (var zip = new ZipInputStream(archive)) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        byte[] bytes = zip.readNBytes(room + 1);
        room -= bytes.length;
        if (room < 0 || entries.size() >= MAX_ENTRIES) {
          throw new BadInputException(name + " is too large to be a capture.");
        }
        if (!entry.isDirectory()) {
          entries.put(entry.getName(), bytes);
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException(name + " is damaged: " + Texts.reason(e) + ".", e);
    }
    return open(entries, name);
  }

  static LocalCheck open(Map<String, byte[]> entries, String name) {
    Manifest manifest = manifest(entries, name);
    var files = new MemoryFiles();
    manifest.statuses().forEach(files::putStatus);
    manifest.links().forEach(files::putLink);
    manifest.unreadable().forEach(files::putUnreadable);
    entries.forEach((entry, bytes) -> {
      if (entry.startsWith(Manifest.ROOT + "/")) {
        files.putBytes(
            entry.substring(Manifest.ROOT.length()).replace(Manifest.PARENT, "/../"), bytes);
      }
    });
    var still = new CapturedHost(manifest);
    return new LocalCheck(
            AgentConfig.DEFAULT.observing().withRules(manifest.rules()),
            new Host(files, still, still),
            still,
            Optional.ofNullable(manifest.agentState()),
            manifest.hangs())
        .withTools(requireNonNullElse(manifest.tools(), ToolReadings.NONE));
  }

  private static Manifest manifest(Map<String, byte[]> entries, String name) {
    byte[] bytes = entries.get(Manifest.NAME);
    if (bytes == null) {
      throw new BadInputException(
          name + " is not an archive from 'rackmedic capture'. For a log, use 'rackmedic triage'.");
    }
    try {
      String json = new String(bytes, UTF_8);
      if (Json.read(json, JsonNode.class).path("format").asInt() > Manifest.FORMAT) {
        throw new BadInputException(
            name + " was written by a newer version of Rackmedic. Upgrade this installation.");
      }
      Manifest manifest = Json.read(json, Manifest.class);
      // A zip that is cut between two entries reads without an error.
      if (entries.keySet().stream().filter(entry -> entry.startsWith(Manifest.ROOT + "/")).count()
          < manifest.files()) {
        throw new BadInputException(name + " is cut short: some of its files are missing.");
      }
      return manifest;
    } catch (MalformedException e) {
      throw new BadInputException(
          name + " is damaged: in " + Manifest.NAME + ", " + e.getMessage() + ".", e);
    }
  }

  /** A node on which time stands still and nothing can be changed. */
  private record CapturedHost(Manifest manifest) implements Clock, Nvml, HostControl {
    @Override
    public Instant now() {
      return manifest.takenAt();
    }

    @Override
    public Duration monotonic() {
      return Duration.ZERO;
    }

    @Override
    public NvmlSample sample(List<String> expected) {
      return requireNonNullElse(manifest.nvml(), NvmlSample.unavailable(NvmlCode.NO_LIBRARY));
    }

    @Override
    public void release() {}

    @Override
    public boolean isPrivileged() {
      return manifest.privileged();
    }

    @Override
    public boolean hasProgram(String name) {
      return false;
    }

    @Override
    public Running start(Launch launch) {
      return Running.ended(new Step(launch.shown(), null, "a capture has no programs"));
    }

    @Override
    public void makeDeviceNode(String path, int major, int minor, Ownership ownership)
        throws IOException {
      throw new IOException("a capture cannot be changed");
    }

    @Override
    public void makeLink(String path, String target) throws IOException {
      throw new IOException("a capture cannot be changed");
    }

    @Override
    public Optional<Closeable> tryLock() {
      return Optional.empty();
    }
  }
}
