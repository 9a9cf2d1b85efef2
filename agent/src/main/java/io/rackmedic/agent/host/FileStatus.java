package io.rackmedic.agent.host;

import io.rackmedic.core.text.Word;

/** What is at a path, links followed. The numbers mean something only for a device. */
public record FileStatus(Type type, int major, int minor, int mode) {
  /** The kinds of file. */
  public enum Type implements Word {
    CHARACTER_DEVICE,
    BLOCK_DEVICE,
    DIRECTORY,
    REGULAR_FILE,
    SPECIAL_FILE
  }

  public static FileStatus of(Type type) {
    return new FileStatus(type, 0, 0, 0);
  }

  public boolean isDevice(int wantedMajor, int wantedMinor) {
    return type == Type.CHARACTER_DEVICE && major == wantedMajor && minor == wantedMinor;
  }

  public String describe() {
    return "a "
        + type.word().replace('-', ' ')
        + (type == Type.CHARACTER_DEVICE || type == Type.BLOCK_DEVICE
            ? " " + major + ":" + minor
            : "");
  }
}
