package io.rackmedic.runtime.process;

import java.io.IOException;
import java.util.Optional;

/** Named text files that outlast the process. */
public interface Storage {
  Optional<String> read(String name) throws IOException;

  /** Replaces a file whole, and returns once that would survive a crash. */
  void write(String name, String text) throws IOException;

  /** Adds to a file, and returns once that would survive a crash. */
  void append(String name, String text) throws IOException;

  /** A hint that costs no write. Only a write can tell for sure. */
  default boolean mayRefuseWrites() {
    return false;
  }
}
