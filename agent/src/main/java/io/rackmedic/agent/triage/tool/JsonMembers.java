package io.rackmedic.agent.triage.tool;

/** Cuts a JSON object out of the lines around it, from one of its keys to its end. */
final class JsonMembers {
  private static final int MOST_CHARACTERS = 1 << 19;

  private final StringBuilder text = new StringBuilder("{");
  private int depth = 1;

  /** Whether the object has ended, or has grown too large to go on. */
  boolean add(String line) {
    boolean quoted = false;
    int end = 0;
    while (end < line.length() && depth > 0) {
      char next = line.charAt(end++);
      if (next == '\\') {
        end = Math.min(end + 1, line.length());
      } else if (next == '"') {
        quoted = !quoted;
      } else if (!quoted) {
        depth += next == '{' ? 1 : next == '}' ? -1 : 0;
      }
    }
    text.append(line, 0, end);
    return depth == 0 || text.length() > MOST_CHARACTERS;
  }

  String text() {
    return text.toString();
  }
}
