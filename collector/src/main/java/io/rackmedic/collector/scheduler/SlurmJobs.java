package io.rackmedic.collector.scheduler;

import io.rackmedic.core.api.Job;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists Slurm's jobs, writes their comments, and requeues them. */
record SlurmJobs(Slurm.Programs programs) {
  /** Slurm's accounting may cut a longer one, and with it what the owner wrote. */
  private static final int LONGEST_COMMENT = 1000;

  private static final Map<String, JobRun.State> STATES =
      Map.ofEntries(
          Map.entry("RUNNING", JobRun.State.RUNNING),
          Map.entry("SUSPENDED", JobRun.State.RUNNING),
          Map.entry("STOPPED", JobRun.State.RUNNING),
          Map.entry("COMPLETING", JobRun.State.ENDED),
          Map.entry("COMPLETED", JobRun.State.COMPLETED),
          Map.entry("FAILED", JobRun.State.FAILED),
          Map.entry("NODE_FAIL", JobRun.State.NODE_FAILED),
          Map.entry("BOOT_FAIL", JobRun.State.NODE_FAILED),
          Map.entry("OUT_OF_MEMORY", JobRun.State.OUT_OF_MEMORY),
          Map.entry("TIMEOUT", JobRun.State.TIMED_OUT),
          Map.entry("DEADLINE", JobRun.State.TIMED_OUT),
          Map.entry("CANCELLED", JobRun.State.CANCELLED),
          Map.entry("PREEMPTED", JobRun.State.CANCELLED));

  /** The jobs that occupy each node now. The filter is further arguments for {@code squeue}. */
  Map<String, List<Job>> byNode(List<String> filter) throws IOException {
    String output =
        programs.run(
            "squeue",
            Stream.concat(
                Stream.of(
                    "--all",
                    "--noheader",
                    "--states=RUNNING,COMPLETING,CONFIGURING,SUSPENDED,STOPPED,SIGNALING,RESIZING",
                    "--format=%i|%u|%e|%N|%A"),
                filter.stream()));
    var jobs = new HashMap<String, List<Job>>();
    for (String line : output.lines().filter(each -> !each.isBlank()).toList()) {
      String[] cells = line.strip().split("\\|", -1);
      try {
        var job =
            new Job(
                cells[0],
                cells[1],
                time(cells[2]),
                cells.length > 4 ? number(cells[0], cells[4]) : null);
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

  /** Slurm lists a job for MinJobAge after its end, which is 5 minutes by default. */
  List<JobRun> runs() throws IOException {
    String states = "--states=" + String.join(",", STATES.keySet());
    return programs
        .run("squeue", Stream.of("--all", "--noheader", states, "--format=%i|%A|%u|%T|%S|%e|%N"))
        .lines()
        .flatMap(line -> parse(line.strip().split("\\|", -1)).stream())
        .toList();
  }

  /** One that was cancelled before it started has no nodes. */
  private static Optional<JobRun> parse(String[] cells) {
    if (cells.length != 7 || cells[6].isEmpty()) {
      return Optional.empty();
    }
    JobRun.State state = STATES.get(cells[3]);
    Instant start = time(cells[4]);
    Instant end = state == JobRun.State.RUNNING ? null : time(cells[5]);
    return state == null || start == null || (end == null && state != JobRun.State.RUNNING)
        ? Optional.empty()
        : Optional.of(
            new JobRun(
                cells[0], number(cells[0], cells[1]), cells[2], state, cells[6], start, end));
  }

  private static @Nullable String number(String id, String own) {
    return own.equals(id) ? null : own;
  }

  private static @Nullable Instant time(String cell) {
    return cell.matches("\\d{1,11}") ? Instant.ofEpochSecond(Long.parseLong(cell)) : null;
  }

  /** The owner's own comment stays in front. */
  void note(String node, String job, String text) throws IOException {
    Optional<Running> found = find(node, job);
    if (found.isEmpty()) {
      return;
    }
    String listed =
        programs.run(
            "squeue",
            Stream.of(
                "--all", "--noheader", "--jobs=" + found.get().number(), "--format=%i|%k|%i"));
    // A comment can have several lines, and an array's other tasks may be listed too.
    Matcher row =
        Pattern.compile("(?ms)^%1$s\\|(.*?)\\|%1$s$".formatted(Pattern.quote(job))).matcher(listed);
    if (!row.find()) {
      return;
    }
    String own = row.group(1).equals("(null)") ? "" : row.group(1);
    String comment =
        (own.isEmpty() ? "" : own + " ")
            + Scheduler.PREFIX
            + Texts.clip(text, 200).replaceAll("[^ -~]|[\"'\\\\]", "?");
    if (!own.contains(Scheduler.PREFIX) && comment.length() <= LONGEST_COMMENT) {
      var _ = programs.run("scontrol", Stream.of("update", "JobId=" + job, "Comment=" + comment));
    }
  }

  Scheduler.JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    Running found = find(node, job).orElse(null);
    if (found == null) {
      return Scheduler.JobEnd.GONE;
    }
    if (found.requeueable()) {
      var _ = programs.run("scontrol", Stream.of("requeue", job));
      return Scheduler.JobEnd.REQUEUED;
    }
    if (!orCancel) {
      return Scheduler.JobEnd.NOT_REQUEUEABLE;
    }
    var _ = programs.run("scancel", Stream.of(job));
    return Scheduler.JobEnd.CANCELLED;
  }

  private record Running(String number, boolean requeueable) {}

  /** A job keeps its id when it is requeued, so it counts only while it is on this node. */
  private Optional<Running> find(String node, String job) throws IOException {
    return programs
        .run(
            "squeue",
            Stream.of(
                "--all",
                "--noheader",
                "--states=RUNNING,SUSPENDED,STOPPED",
                "--nodelist=" + node,
                "--Format=JobArrayID:0|,JobID:0|,BatchFlag:0|,Requeue:0"))
        .lines()
        .map(line -> line.strip().split("\\|", -1))
        .filter(cells -> cells.length == 4 && cells[0].equals(job))
        .findFirst()
        .map(cells -> new Running(cells[1], !cells[2].equals("0") && !cells[3].equals("0")));
  }
}
