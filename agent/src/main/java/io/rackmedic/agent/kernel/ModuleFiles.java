package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.text.Texts;
import java.util.Optional;

/** What a host's files say about modules that are not loaded. */
public final class ModuleFiles {
  private ModuleFiles() {}

  /** The file in which an administrator keeps the module out. Plain modprobe would not heed it. */
  public static Optional<String> blacklistedIn(HostFiles files, KernelModule module) {
    return files.optionalList("/etc/modprobe.d").stream()
        .filter(name -> name.endsWith(".conf"))
        .map(name -> "/etc/modprobe.d/" + name)
        .filter(file ->
            files
                .optionalText(file)
                .orElse("")
                .lines()
                .map(line -> Texts.words(line.replace('-', '_')))
                .anyMatch(words ->
                    words.size() >= 2
                        && words.get(0).equals("blacklist")
                        && words.get(1).equals(module.word())))
        .findFirst();
  }
}
