package io.rackmedic.collector.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** How each part of the recording is stored: one JSON document a line, compressed with gzip. */
public final class JsonLines {
  private JsonLines() {}

  public static byte[] pack(List<String> documents) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      for (String document : documents) {
        out.write((document + "\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static <T> List<T> unpack(byte[] content, Class<T> type) throws MalformedException {
    var documents = new ArrayList<T>();
    try (var in = new GZIPInputStream(new ByteArrayInputStream(content))) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        documents.add(Json.read(line, type));
      }
    } catch (IOException e) {
      throw new MalformedException(Texts.reason(e), e);
    }
    if (documents.isEmpty()) {
      throw new MalformedException("a part is empty", null);
    }
    return documents;
  }
}
