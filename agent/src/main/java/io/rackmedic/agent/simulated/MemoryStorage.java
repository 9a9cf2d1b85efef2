package io.rackmedic.agent.simulated;

import io.rackmedic.runtime.process.Storage;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An agent's data folder, held in memory. */
public final class MemoryStorage implements Storage {
  private final Map<String, String> files = new ConcurrentHashMap<>();

  /** As a snapshot or a clone of the disk has it. */
  public MemoryStorage copy() {
    var copy = new MemoryStorage();
    copy.files.putAll(files);
    return copy;
  }

  public void delete(String name) {
    files.remove(name);
  }

  @Override
  public Optional<String> read(String name) {
    return Optional.ofNullable(files.get(name));
  }

  @Override
  public void write(String name, String text) {
    files.put(name, text);
  }

  @Override
  public void append(String name, String text) {
    files.merge(name, text, String::concat);
  }
}
