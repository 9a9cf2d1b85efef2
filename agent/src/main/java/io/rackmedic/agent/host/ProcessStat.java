package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The text of {@code /proc/PID/stat}. */
public record ProcessStat(String text) {
  /** Of a process on this machine, whatever the host tree. */
  static ProcessStat read(String pid) throws IOException {
    return new ProcessStat(Files.readString(Path.of("/proc", pid, "stat"), ISO_8859_1));
  }

  /** Counted from after the name, which may hold blanks and brackets. */
  public Optional<String> field(int index) {
    return Texts.words(text.substring(text.lastIndexOf(')') + 1)).stream().skip(index).findFirst();
  }

  boolean isZombie() {
    return field(0).orElse("").equals("Z");
  }

  boolean isUninterruptible() {
    return field(0).orElse("").equals("D");
  }
}
