package io.rackmedic.agent.triage.paste;

import java.util.regex.Pattern;

/** A shell's prompt. What follows it is a command, and not what a program wrote. */
public final class Prompt {
  private static final Pattern PROMPT =
      Pattern.compile(
          "[\\s>]*+(?:\\([\\w.-]++\\)"
              + " )?(?:\\[[\\w.-]++@[\\w.-]++[^]]{0,200}]|[\\w.-]++@[\\w.-]++:[^\\s$#]*+ ?)[$#]"
              + " |[\\s>]*+\\$ ");

  private Prompt() {}

  public static boolean begins(String line) {
    return (line.contains("$ ") || line.contains("# ")) && PROMPT.matcher(line).lookingAt();
  }
}
