package io.rackmedic.agent.log;

import io.rackmedic.agent.triage.Triage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;

/** Triage and compression of logs in memory. */
final class SavedLogs {
  private SavedLogs() {}

  static Triage.Result triage(byte[] log) throws IOException {
    return Triage.of(new ByteArrayInputStream(log), "log", LogSettings.DEFAULT);
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
