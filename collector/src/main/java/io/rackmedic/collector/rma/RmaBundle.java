package io.rackmedic.collector.rma;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.cli.output.RmaText;
import io.rackmedic.cli.output.Terminal;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The archive for the vendor: a summary to read, the same as JSON, and the node's capture. */
public final class RmaBundle {
  private RmaBundle() {}

  public static Rma.Bundle of(Rma rma, Optional<SavedCapture> capture) {
    var files = new LinkedHashMap<String, byte[]>();
    files.put("summary.txt", summary(rma).getBytes(UTF_8));
    files.put("rma.json", (Json.pretty(rma) + "\n").getBytes(UTF_8));
    capture.ifPresent(
        saved -> files.put("capture.zip", Base64.getMimeDecoder().decode(saved.zip())));
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(rma.node() + "-rma/" + file.getKey()));
        zip.write(file.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Rma.Bundle(rma, Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  private static String summary(Rma rma) {
    var text = new StringWriter();
    var page = new RmaText(new Terminal(new PrintWriter(text, true), false));
    page.summary(rma);
    page.details(rma);
    return text.toString();
  }
}
