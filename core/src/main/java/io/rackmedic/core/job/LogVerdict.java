package io.rackmedic.core.job;

import io.rackmedic.core.text.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job's log says of why the job failed.
 *
 * @param summary the first cause, in a sentence
 * @param next what to run or change next
 * @param cause absent if the log has no error
 * @param witnesses errors that only followed from the cause: at most 100, in the log's order
 */
public record LogVerdict(
    Blame blame, String summary, String next, @Nullable Witness cause, List<Witness> witnesses) {
  /** Who is at fault. */
  public enum Blame implements Word {
    NODE,
    JOB,
    SET_UP,
    /** The log shows a run that passed. */
    NOBODY,
    UNKNOWN
  }

  /**
   * One error, and where it was seen. Whatever the log does not say is absent.
   *
   * @param line its number in the file
   * @param gpu the CUDA device number within the job
   * @param port as in {@code mlx5_3/1}
   * @param peer the host name or address of the other end, with no port or interface
   * @param file its name, if there are several
   */
  public record Witness(
      long line,
      String text,
      @Nullable String host,
      @Nullable Integer rank,
      @Nullable Integer gpu,
      @Nullable String port,
      @Nullable String peer,
      @Nullable String file) {

    public Witness(
        long line,
        String text,
        @Nullable String host,
        @Nullable Integer rank,
        @Nullable Integer gpu,
        @Nullable String port,
        @Nullable String peer) {
      this(line, text, host, rank, gpu, port, peer, null);
    }
  }
}
