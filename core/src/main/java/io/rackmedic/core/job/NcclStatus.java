package io.rackmedic.core.job;

import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What NCCL's status port has said of a job. The job's owner can make it say anything.
 *
 * @param problem why there is no answer
 * @param stragglers the ranks that are behind or missing
 */
public record NcclStatus(@Nullable String problem, List<Rank> stragglers) {
  public static final int MAX_RANKS = 64;

  public NcclStatus {
    problem = problem == null ? null : Texts.clip(problem, 300);
    stragglers = Bounds.first(stragglers, MAX_RANKS);
  }

  public static NcclStatus unavailable(String why) {
    return new NcclStatus(why, List.of());
  }

  /**
   * One rank of one communicator.
   *
   * @param gpu its index in NVML
   * @param launched how many operations it has launched; absent if it does not answer
   * @param mostLaunched by any rank of the communicator
   */
  public record Rank(
      String communicator,
      int rank,
      String host,
      long pid,
      int gpu,
      @Nullable Long launched,
      long mostLaunched) {
    public Rank {
      communicator = Texts.clip(communicator, 32);
      host = Texts.clip(host, 64);
    }

    public Rank behind(long most) {
      return new Rank(communicator, rank, host, pid, gpu, launched, most);
    }

    /** Whether it is the same rank, and has launched nothing since. */
    public boolean standsAt(Rank earlier) {
      return communicator.equals(earlier.communicator)
          && rank == earlier.rank
          && Objects.equals(launched, earlier.launched);
    }
  }
}
