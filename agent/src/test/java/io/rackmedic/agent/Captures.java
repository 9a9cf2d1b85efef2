package io.rackmedic.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.agent.capture.Capture;
import io.rackmedic.agent.capture.CaptureReader;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.store.StateFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Takes a capture of a harness's node, and reads it back. */
final class Captures {
  private Captures() {}

  static byte[] capture(AgentHarness harness, boolean mask) throws IOException {
    var archive = new ByteArrayOutputStream();
    Capture.write(
        archive,
        harness.config,
        harness.host.asHost(),
        harness,
        harness.storage.read(StateFile.NAME),
        Capture.Extent.whole(mask));
    return archive.toByteArray();
  }

  static Map<String, String> entries(byte[] archive) throws IOException {
    var entries = new TreeMap<String, String>();
    try (var zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        entries.put(entry.getName(), new String(zip.readAllBytes(), UTF_8));
      }
    }
    return entries;
  }

  static LocalCheck.Result replay(byte[] archive) {
    return CaptureReader.open(new ByteArrayInputStream(archive), "archive").check();
  }
}
