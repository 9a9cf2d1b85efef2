package io.rackmedic.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFilesTest {
  /** Short texts, and prose with few accents, are the ones whose charset is hard to tell. */
  private static final List<String> TEXTS =
      List.of(
          "{}",
          "s3cret",
          "passwörd€\n",
          "mot-de-passé",
          "# Jürgen’s rack – 25 °C, 9 €\r\nautomation: auto\r\n",
          "gpu:\n\u00a0\u00a0count: 8\n",
          "# This is the file in which we set all of the things in the room.\nroom: Zürich\n",
          "# Nothing but ASCII for a long while.\n".repeat(2000) + "data: /srv/données\n");

  @ParameterizedTest
  @CsvSource({
    "UTF-8, false",
    "UTF-8, true",
    "UTF-16LE, false",
    "UTF-16LE, true",
    "UTF-16BE, false",
    "UTF-16BE, true",
    "windows-1252, false"
  })
  void aTextMeansTheSameHoweverItWasSaved(Charset charset, boolean mark, @TempDir Path folder)
      throws IOException {
    for (String text : TEXTS) {
      Path file = Files.writeString(folder.resolve("file"), (mark ? "\ufeff" : "") + text, charset);
      assertThat(TextFiles.read(file, "a text")).isEqualTo(text.replace('\u00a0', ' '));
    }
  }
}
