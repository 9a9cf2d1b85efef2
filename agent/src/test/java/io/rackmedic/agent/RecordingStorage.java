package io.rackmedic.agent;

import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Storage that notes what is written, and can have no room for one file. */
final class RecordingStorage implements Storage {
  final List<String> writes = new ArrayList<>();
  String noRoomFor = "";

  private final Storage files = new MemoryStorage();

  @Override
  public Optional<String> read(String name) throws IOException {
    return files.read(name);
  }

  @Override
  public void write(String name, String text) throws IOException {
    if (name.equals(noRoomFor)) {
      throw new IOException("No space left on device");
    }
    writes.add(name);
    files.write(name, text);
  }

  @Override
  public void append(String name, String text) throws IOException {
    files.append(name, text);
  }
}
