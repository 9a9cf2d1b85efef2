package io.rackmedic.collector.scheduler;

import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.Standing;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Slurm, through its own commands. The collector's user must be root or a Slurm administrator. */
public final class Slurm implements Scheduler {
  private static final int LONGEST_REASON = 200;

  /**
   * Where Slurm is.
   *
   * @param programs the folder of {@code scontrol}, {@code sinfo} and {@code squeue}; null for the
   *     PATH
   * @param conf {@code slurm.conf}; null for Slurm's own default
   */
  public record Installation(@Nullable Path programs, @Nullable Path conf) {}

  /** A node's base state with its flags, and its one reason. */
  record Row(Set<String> state, String reason) {
    boolean isOurs() {
      return reason.startsWith(PREFIX) && state.contains("drain");
    }

    private boolean hasAny(String... flags) {
      return Stream.of(flags).anyMatch(state::contains);
    }

    private boolean isClosed() {
      return hasAny("drain", "down", "fail", "error", "future", "invalid_reg");
    }

    /** Slurm's own reasons, such as "Prolog error", are someone else's too. */
    Optional<String> foreign() {
      if (!isOurs() && isClosed()) {
        return Optional.of(
            (state.contains("drain") ? "drained" : "out of service")
                + " in Slurm"
                + (reason.isEmpty() ? "" : ": " + reason));
      }
      return hasAny("maint", "maintenance")
          ? Optional.of("a maintenance reservation")
          : hasAny("reboot_requested", "reboot")
              ? Optional.of("someone has asked Slurm to reboot it")
              : Optional.empty();
    }

    Standing standing(List<Job> jobs) {
      Standing.Power power =
          hasAny("powered_down", "powering_down", "power")
              ? Standing.Power.OFF
              : hasAny("powering_up", "reboot_issued") ? Standing.Power.BOOTING : Standing.Power.ON;
      // A suspended job leaves its node "idle", and keeps its GPU memory.
      return new Standing(
          true,
          isOurs(),
          foreign().orElse(null),
          (foreign().isPresent() && !isClosed()) ? true : null,
          hasAny("idle", "down") && !hasAny("completing") && jobs.isEmpty(),
          jobs,
          power,
          Standing.Operands.NONE,
          null);
    }
  }

  /** Runs {@code sinfo}, {@code squeue} or {@code scontrol}, and returns what it printed. */
  public interface Programs {
    String run(String program, Stream<String> arguments) throws IOException;
  }

  private final Programs programs;

  public Slurm(Installation installation) {
    this(new SlurmPrograms(installation));
  }

  public Slurm(Programs programs) {
    this.programs = programs;
  }

  @Override
  public Map<String, Standing> lookAtAll(Set<String> closely) throws IOException {
    return standings(List.of(), List.of());
  }

  @Override
  public Standing look(String node) throws IOException {
    return row(node).isEmpty()
        ? Standing.ABSENT
        : standings(List.of("--nodes=" + node), List.of("--nodelist=" + node))
            .getOrDefault(node, Standing.ABSENT);
  }

  /** Nodes before jobs: a job that slipped in before a drain is then sure to be seen. */
  private Map<String, Standing> standings(List<String> forSinfo, List<String> forSqueue)
      throws IOException {
    Map<String, Row> rows = rows(forSinfo);
    Map<String, List<Job>> jobs =
        parseJobs(
            programs.run(
                "squeue",
                Stream.concat(
                    Stream.of(
                        "--all",
                        "--noheader",
                        "--states=RUNNING,COMPLETING,CONFIGURING,SUSPENDED,STOPPED,SIGNALING,RESIZING",
                        "--format=%i|%u|%e|%N"),
                    forSqueue.stream())));
    var standings = new HashMap<String, Standing>();
    rows.forEach((node, row) ->
        standings.put(node, row.standing(List.copyOf(jobs.getOrDefault(node, List.of())))));
    return standings;
  }

  private Map<String, Row> rows(List<String> filter) throws IOException {
    return parseNodes(
        programs.run(
            "sinfo",
            Stream.concat(
                Stream.of(
                    "--all",
                    "--noheader",
                    "--Node",
                    "--Format=NodeList:0|,StateComplete:0|,Reason:0"),
                filter.stream())));
  }

  private Optional<Row> row(String node) throws IOException {
    return Optional.ofNullable(rows(List.of("--nodes=" + node)).get(node));
  }

  /**
   * A reason is anyone's text, and may hold a line that looks like a node's. The true one, if it
   * came first, stands.
   */
  static Map<String, Row> parseNodes(String output) {
    var rows = new HashMap<String, Row>();
    output
        .lines()
        .map(line -> line.split("\\|", 3))
        .filter(cells -> cells.length == 3 && Hostlist.isName(cells[0].strip()))
        .forEach(cells -> {
          String reason = cells[2].strip();
          rows.putIfAbsent(
              cells[0].strip(),
              new Row(
                  Set.copyOf(
                      Texts.words(cells[1].toLowerCase(Locale.ROOT).replaceAll("[^a-z_]", " "))),
                  reason.equals("none")
                      ? ""
                      : Texts.clip(reason, LONGEST_REASON + PREFIX.length())));
        });
    return rows;
  }

  static Map<String, List<Job>> parseJobs(String output) throws IOException {
    var jobs = new HashMap<String, List<Job>>();
    for (String line : output.lines().filter(each -> !each.isBlank()).toList()) {
      String[] cells = line.strip().split("\\|", -1);
      try {
        var job =
            new Job(
                cells[0],
                cells[1],
                cells[2].matches("\\d{1,11}")
                    ? Instant.ofEpochSecond(Long.parseLong(cells[2]))
                    : null);
        Hostlist.expand(cells[3])
            .forEach(node -> jobs.computeIfAbsent(node, _ -> new ArrayList<>()).add(job));
      } catch (BadInputException | ArrayIndexOutOfBoundsException e) {
        // A job that cannot be placed could be on any node.
        throw new IOException(
            "squeue printed a line that makes no sense: " + Texts.clip(line, 100), null);
      }
    }
    return jobs;
  }

  /** Slurm has no conditional update, so a drain made between our look and our call is lost. */
  @Override
  public void drain(String node, String reason) throws IOException {
    String text = PREFIX + Texts.clip(reason.replaceAll("[^ -~]|[\"'|\\\\]", "?"), LONGEST_REASON);
    Optional<Row> row = row(node);
    if (row.isPresent()
        && (row.get().isOurs()
            ? !row.get().reason().equals(text)
            : row.get().foreign().isEmpty())) {
      var _ =
          programs.run(
              "scontrol", Stream.of("update", "NodeName=" + node, "State=DRAIN", "Reason=" + text));
    }
  }

  /**
   * After our reboot Slurm has the node DOWN, still under our reason. Only RESUME clears that, and
   * it would clear anyone's pending reboot too.
   */
  @Override
  public void release(String node) throws IOException {
    Optional<Row> row = row(node).filter(found -> found.isOurs() && found.foreign().isEmpty());
    if (row.isPresent()) {
      var _ =
          programs.run(
              "scontrol",
              Stream.of(
                  "update",
                  "NodeName=" + node,
                  row.get().state().contains("down") ? "State=RESUME" : "State=UNDRAIN"));
    }
  }
}
