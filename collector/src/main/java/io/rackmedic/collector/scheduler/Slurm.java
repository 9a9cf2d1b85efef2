package io.rackmedic.collector.scheduler;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Slurm, through its own commands. The collector's user must be root or a Slurm administrator. */
public final class Slurm implements Scheduler {
  private static final int LONGEST_REASON = 200;
  private static final int LONGEST_READ = 1000;
  private static final Pattern WAITS_FOR_NODES =
      Pattern.compile("None|Resources|Priority|ReqNodeNotAvail|NodeDown|Nodes required for job");

  /**
   * Where Slurm is.
   *
   * @param programs the folder of {@code scontrol}, {@code sinfo}, {@code squeue} and {@code
   *     scancel}; null for the PATH
   * @param conf {@code slurm.conf}; null for Slurm's own default
   */
  public record Installation(@Nullable Path programs, @Nullable Path conf) {}

  /**
   * The site's say.
   *
   * @param toolReasons how the reasons of programs such as NHC begin
   * @param withoutAgent the nodes that are meant to have no agent
   */
  public record Site(List<String> toolReasons, Set<String> withoutAgent) {}

  /** Runs one of Slurm's programs, and returns what it printed. */
  public interface Programs {
    String run(String program, Stream<String> arguments) throws IOException;
  }

  private final Programs programs;
  private final Site site;

  /** The reason of each drain that was last seen to be a person's or a tool's. */
  private final Map<String, String> othersReasons = new ConcurrentHashMap<>();

  public Slurm(Installation installation, Site site) {
    this(new SlurmPrograms(installation), site);
  }

  public Slurm(Programs programs, Site site) {
    this.programs = programs;
    this.site = site;
  }

  @Override
  public Set<String> needingAgents(Map<String, SchedulerStatus> all) throws IOException {
    var nodes = new HashSet<>(Scheduler.super.needingAgents(all));
    nodes.removeAll(site.withoutAgent());
    return nodes;
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException {
    return statuses(List.of(), List.of());
  }

  @Override
  public SchedulerStatus look(String node) throws IOException {
    return row(node).isEmpty()
        ? SchedulerStatus.ABSENT
        : statuses(List.of("--nodes=" + node), List.of("--nodelist=" + node))
            .getOrDefault(node, SchedulerStatus.ABSENT);
  }

  /** Nodes before jobs: a job that slipped in before a drain is then sure to be seen. */
  private Map<String, SchedulerStatus> statuses(List<String> forSinfo, List<String> forSqueue)
      throws IOException {
    Map<String, SlurmNode> rows = rows(forSinfo);
    Map<String, List<Job>> jobs = new SlurmJobs(programs).byNode(forSqueue);
    var statuses = new HashMap<String, SchedulerStatus>();
    rows.forEach((node, row) ->
        statuses.put(node, row.status(List.copyOf(jobs.getOrDefault(node, List.of())))));
    return statuses;
  }

  private Map<String, SlurmNode> rows(List<String> filter) throws IOException {
    Map<String, SlurmNode> rows =
        parseNodes(
            programs.run(
                "sinfo",
                Stream.concat(
                    Stream.of(
                        "--all",
                        "--noheader",
                        "--Node",
                        "--Format=NodeList:0|,StateComplete:0|,Reason:0"),
                    filter.stream())));
    if (!rows.isEmpty() && rows.values().stream().allMatch(row -> row.state().isEmpty())) {
      String version = Texts.clip(programs.run("sinfo", Stream.of("--version")).strip(), 60);
      throw new IOException(
          "Rackmedic needs Slurm 21.08 or later, and this is "
              + version
              + ", whose sinfo does not show a node's whole state");
    }
    rows.replaceAll(this::withReplacedReason);
    return rows;
  }

  /** A drain stays its author's when Slurm writes "Kill task failed" or the like over it. */
  private SlurmNode withReplacedReason(String name, SlurmNode row) {
    if (row.author().isPresent()) {
      othersReasons.put(name, row.reason());
      return row;
    }
    String before = othersReasons.get(name);
    if (before != null && (row.isDrained() || row.isDown()) && row.hasReplacingReason()) {
      return row.withReason(before + SlurmNode.SEPARATOR + row.reason());
    }
    othersReasons.remove(name);
    return row;
  }

  private Optional<SlurmNode> row(String node) throws IOException {
    return Optional.ofNullable(rows(List.of("--nodes=" + node)).get(node));
  }

  /**
   * A reason is anyone's text, and may hold a line that looks like a node's. The true one, if it
   * came first, stands.
   */
  private Map<String, SlurmNode> parseNodes(String output) {
    var rows = new HashMap<String, SlurmNode>();
    output
        .lines()
        .map(line -> line.split("\\|", 3))
        .filter(cells -> cells.length == 3 && Hostlist.isName(cells[0].strip()))
        .forEach(cells -> {
          String reason = cells[2].strip();
          rows.putIfAbsent(
              cells[0].strip(),
              new SlurmNode(
                  Set.copyOf(
                      Texts.words(cells[1].toLowerCase(Locale.ROOT).replaceAll("[^a-z_]", " "))),
                  reason.equals("none") ? "" : Texts.clip(reason, LONGEST_READ),
                  site.toolReasons()));
        });
    return rows;
  }

  /**
   * Slurm has no conditional update, so a drain made between our look and our call is lost. What
   * Slurm or a tool had to say is kept after our reason, as if it had come later.
   */
  @Override
  public void drain(String node, String reason) throws IOException {
    Optional<SlurmNode> row =
        row(node)
            .filter(found -> found.claim().stream().allMatch(ForeignClaim::allowsOurDrain))
            .filter(found -> !found.isBootingForJob());
    if (row.isEmpty()) {
      return;
    }
    String ours =
        PREFIX
            + Texts.clip(reason, LONGEST_REASON)
                .replaceAll("[^ -~]|[\"'|\\\\]", "?")
                .replaceAll("^[ :]+| +(?=:)", "");
    String text =
        Stream.concat(
                Stream.of(ours),
                row.get().toolsReason().map(List::of).orElse(row.get().slurmsReasons()).stream())
            .collect(Collectors.joining(SlurmNode.SEPARATOR));
    if (!row.get().isDrainedByUs() || !row.get().reason().equals(text)) {
      update(node, "State=DRAIN", "Reason=" + text);
    }
  }

  @Override
  public void release(String node) throws IOException {
    Optional<SlurmNode> row = row(node);
    if (row.isPresent()) {
      release(node, row.get());
    }
  }

  private void release(String node, SlurmNode row) throws IOException {
    if (!row.isDrainedByUs() || row.claim().filter(ForeignClaim::stopsRepairs).isPresent()) {
      return;
    }
    if (row.toolsReason().isPresent()) {
      // Under its own reason again, the node is the tool's to resume.
      update(node, "State=DRAIN", "Reason=" + row.toolsReason().get());
      return;
    }
    requireValid(row);
    if (row.drainsForReboot()) {
      update(
          node, "State=DRAIN", "Reason=" + String.join(SlurmNode.SEPARATOR, row.slurmsReasons()));
    } else {
      update(node, "State=UNDRAIN");
    }
  }

  /** Only RESUME clears DOWN, and it would cancel a pending reboot too. */
  @Override
  public void releaseTested(String node) throws IOException {
    SlurmNode row = row(node).orElse(null);
    if (row == null) {
      return;
    }
    if (row.claim().filter(ForeignClaim::isLiftable).isEmpty()
        || (row.isDown() && row.awaitsReboot())) {
      release(node, row);
    } else {
      requireValid(row);
      update(node, row.isDown() ? "State=RESUME" : "State=UNDRAIN");
    }
  }

  @Override
  public void noteOnJob(String node, String job, String text) throws IOException {
    new SlurmJobs(programs).note(node, job, text);
  }

  @Override
  public JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    return new SlurmJobs(programs).requeue(node, job, orCancel);
  }

  /**
   * Those of each partition in which a job waits for nodes, and not for a time, a limit or another
   * job.
   */
  @Override
  public Predicate<String> awaitedNodes() throws IOException {
    Set<String> partitions =
        columns("squeue", "--states=PENDING", "--format=%P|%r")
            .filter(job -> WAITS_FOR_NODES.matcher(job[1]).lookingAt())
            .flatMap(job -> Stream.of(job[0].split(",", -1)))
            .collect(Collectors.toSet());
    return partitions.isEmpty()
        ? _ -> false
        : columns("sinfo", "--Node", "--format=%N|%R")
                .filter(node -> partitions.contains(node[1]))
                .map(node -> node[0])
                .collect(Collectors.toSet())
            ::contains;
  }

  private Stream<String[]> columns(String program, String... arguments) throws IOException {
    return programs
        .run(program, Stream.concat(Stream.of("--all", "--noheader"), Stream.of(arguments)))
        .lines()
        .map(line -> line.strip().split("\\|", 2))
        .filter(cells -> cells.length == 2);
  }

  @Override
  public List<JobRun> jobRuns() throws IOException {
    return new SlurmJobs(programs).runs();
  }

  /** Slurm would refuse too, but would say only "Invalid node state specified". */
  private static void requireValid(SlurmNode row) throws IOException {
    if (row.isInvalid()) {
      throw new IOException(
          "Slurm resumes no node whose registration is invalid. Restart slurmd once the node has"
              + " all that slurm.conf lists");
    }
  }

  private void update(String node, String... fields) throws IOException {
    var _ =
        programs.run(
            "scontrol", Stream.concat(Stream.of("update", "NodeName=" + node), Stream.of(fields)));
  }
}
