package io.rackmedic.agent.triage.paste;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line without the quote marks, times and labels that launchers and loggers put before it.
 *
 * @param rank as PyTorch or mpirun gives it
 * @param task the label of {@code srun -l}, behind which there may be several ranks
 */
public record PastedLine(
    String text, @Nullable String host, @Nullable Integer rank, @Nullable Integer task) {

  private static final int MOST_PREFIXES = 6;
  private static final Pattern PREFIX =
      Pattern.compile(
          "[\\s>]*+(?:"
              + String.join(
                  "|",
                  "\\[rank(?<torch>\\d{1,7})]:",
                  "\\[default\\d{1,3}]:",
                  "\\[[\\w@.-]{1,99},(?<mpi>\\d{1,7})](?:\\[[^]]{1,99}])?<std(?:out|err)>:",
                  "(?<task>\\d{1,7}):(?: |$)",
                  "\\[pod/(?<pod>[\\w.-]{1,253})/[\\w.-]{1,99}]",
                  // Ray.
                  "\\([^()]{0,99}pid=\\d{1,9}(?:, ip=(?<ip>[\\d.]{7,15}))?\\)",
                  "(?:\\S{3,4} [ \\d]?\\d [\\d:]{8}|\\d{4}-\\d\\d-\\d\\dT\\S{8,30})"
                      + " (?<syslog>[\\w.-]{1,253}) [\\w.-]{1,99}\\[\\d{1,9}]:",
                  "\\d{4}-\\d\\d-\\d\\dT\\S{8,30}(?: std(?:out|err) [FP])?(?: |$)",
                  "(?:slurmstepd-)?(?<label>[A-Za-z0-9][A-Za-z0-9.-]{0,252}+):(?: |$)")
              + ")");

  /** Fields, exceptions and programs are followed by a colon too. */
  private static final Pattern NO_HOST =
      Pattern.compile(
          "[A-Za-z]+|.*[A-Z][a-z].*|GPU\\d+|(?:nvidia|nv)-.*|python[\\d.]*"
              + "|.*\\.(?:py|sh|service|log|out|err|txt|cc|cpp|cu)");

  /** The line must be free of colour codes. */
  public static PastedLine of(String line, @Nullable String hostOfBlock) {
    String host = null;
    Integer rank = null;
    Integer task = null;
    int at = 0;
    Matcher prefix = PREFIX.matcher(line);
    for (int i = 0; i < MOST_PREFIXES && prefix.region(at, line.length()).lookingAt(); i++) {
      String label = prefix.group("label");
      if (label != null && NO_HOST.matcher(label).matches()) {
        break;
      }
      host = host != null ? host : firstOf(prefix, "label", "syslog", "pod", "ip");
      String number = firstOf(prefix, "torch", "mpi");
      if (number != null) {
        rank = Integer.valueOf(number);
      } else if (prefix.group("task") != null) {
        task = Integer.valueOf(prefix.group("task"));
      }
      at = prefix.end();
    }
    while (at < line.length() && (line.charAt(at) <= ' ' || line.charAt(at) == '>')) {
      at++;
    }
    return new PastedLine(
        line.substring(at).stripTrailing(), host != null ? host : hostOfBlock, rank, task);
  }

  private static @Nullable String firstOf(Matcher match, String... groups) {
    for (String group : groups) {
      if (match.group(group) != null) {
        return match.group(group);
      }
    }
    return null;
  }
}
