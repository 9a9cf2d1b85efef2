package io.rackmedic.agent.work;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.ProcessStat;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whose a process is, from what only root can change. Its environment is never read. */
public final class ProcessOwners {
  private static final int MAX_ANCESTORS = 64;
  private static final int PARENT_FIELD = 1;
  private static final int START_FIELD = 19;

  /** With cgroup v1, and with v2. */
  private static final Pattern SLURM_CGROUP =
      Pattern.compile("/(?:slurm[^/]*/uid_\\d+|[^/]*slurmstepd\\.scope)/job_(\\d{1,10})(?:/|$)");

  /** With systemd's driver, the UID has underscores for its hyphens. */
  private static final Pattern POD_CGROUP =
      Pattern.compile("[/-]pod([0-9a-f_-]{32,36})(?:\\.slice)?/(?:[\\w-]*?([0-9a-f]{64}))?");

  private static final Pattern STEP_TITLE = Pattern.compile("^slurmstepd: \\[(\\d{1,10})\\.");

  private ProcessOwners() {}

  /** Empty if the process has ended, or belongs to no job or pod. */
  public static Optional<Owner> of(HostFiles files, String pid) {
    // Beneath user.slice, users name their own cgroups.
    List<String> cgroups =
        read(files, pid, "cgroup").lines().filter(line -> !line.contains("/user.slice/")).toList();
    return find(SLURM_CGROUP, cgroups)
        .or(() -> stepAbove(files, pid))
        .<Owner>map(job -> new Owner.SlurmJob(job.group(1)))
        .or(() ->
            find(POD_CGROUP, cgroups)
                .flatMap(
                    pod -> KubeletFiles.pod(files, pod.group(1).replace('_', '-'), pod.group(2))));
  }

  /** When it started, which tells it from a later process with its id. Empty once it has ended. */
  static Optional<String> startOf(HostFiles files, String pid) {
    return statField(files, pid, START_FIELD);
  }

  private static Optional<Matcher> stepAbove(HostFiles files, String pid) {
    String process = pid;
    for (int depth = 0; depth < MAX_ANCESTORS && !process.equals("0"); depth++) {
      if (read(files, process, "comm").strip().equals("slurmstepd") && isRoots(files, process)) {
        return find(STEP_TITLE, List.of(read(files, process, "cmdline")));
      }
      process = statField(files, process, PARENT_FIELD).orElse("0");
    }
    return Optional.empty();
  }

  /** The real user too, since anyone can start a setuid program under any name. */
  private static boolean isRoots(HostFiles files, String pid) {
    List<String> users =
        Texts.words(Numbers.table(read(files, pid, "status"), ':').getOrDefault("Uid", ""));
    return !users.isEmpty() && users.stream().allMatch("0"::equals);
  }

  private static Optional<String> statField(HostFiles files, String pid, int field) {
    return new ProcessStat(read(files, pid, "stat")).field(field);
  }

  private static Optional<Matcher> find(Pattern pattern, List<String> lines) {
    return lines.stream().map(pattern::matcher).filter(Matcher::find).findFirst();
  }

  private static String read(HostFiles files, String pid, String file) {
    return files.optionalText("/proc/" + pid + "/" + file).orElse("");
  }
}
