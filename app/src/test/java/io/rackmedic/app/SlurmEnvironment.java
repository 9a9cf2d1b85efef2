package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.scheduler.Slurm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Real slurmctld and slurmd. */
final class SlurmEnvironment implements SchedulerEnvironment {
  private final Path folder;
  private final Program daemons;

  SlurmEnvironment(Path folder) throws Exception {
    this(folder, 1);
  }

  /** The settings are more lines for slurm.conf, in which a later line wins. */
  SlurmEnvironment(Path folder, int returnToService, String... settings) throws Exception {
    Prerequisites.root();
    Prerequisites.programs("slurmctld", "slurmd", "sinfo", "munged", "ip", "nsenter");
    this.folder = folder;
    daemons =
        Program.start(
            folder,
            Map.of(),
            Program.CHECKOUT.resolve("app/src/test/lab/slurm.sh"),
            folder,
            returnToService,
            String.join("\n", settings));
    try {
      daemons.awaitOutput("ready\n");
    } catch (RuntimeException | AssertionError e) {
      daemons.close();
      throw e;
    }
  }

  String run(String program, Object... arguments) throws Exception {
    return Program.run(
            folder,
            Stream.concat(Stream.of(folder.resolve("bin/" + program)), Stream.of(arguments))
                .toArray())
        .succeeded()
        .out()
        .strip();
  }

  /** As in {@code drained|the reason}. */
  String describe(String node) throws Exception {
    return run("sinfo", "--noheader", "--nodes=" + node, "--format=%T|%E");
  }

  void reboot(String node) throws IOException {
    ProcessHandle.of(Long.parseLong(Files.readString(folder.resolve(node + ".pid")).strip()))
        .orElseThrow()
        .destroy();
  }

  @Override
  public void powerOff(String node) throws IOException {
    Files.createFile(folder.resolve(node + ".off"));
    reboot(node);
  }

  @Override
  public void powerOn(String node) throws IOException {
    Files.delete(folder.resolve(node + ".off"));
  }

  /**
   * Slurm counts in seconds, and would take a node resumed in the second of its boot for rebooted
   * again.
   */
  @Override
  public void awaitBootIsPast() throws InterruptedException {
    Thread.sleep(Duration.ofSeconds(3));
  }

  /** As in {@code down+drain+not_responding|the reason}. */
  String describeFully(String node) throws Exception {
    return run("sinfo", "--noheader", "--nodes=" + node, "--Format=StateComplete:0|,Reason:0");
  }

  void awaitState(String node, String regex) {
    await()
        .atMost(Cluster.TIMEOUT)
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(() -> assertThat(describeFully(node)).matches(regex));
  }

  void drain(String node, String reason) throws Exception {
    run("scontrol", "update", "NodeName=" + node, "State=DRAIN", "Reason=" + reason);
  }

  /** Runs a job whose epilog fails. */
  void failEpilog(String node) throws Exception {
    Path dirty = Files.createFile(folder.resolve(node + ".dirty"));
    endJob(startJob(node));
    awaitState(node, "idle\\+drain\\|Epilog error");
    Files.delete(dirty);
  }

  /** The node boots, and its slurmd finds one of its two GPUs or both. */
  void rebootWithGpus(String node, int gpus) throws IOException {
    Files.writeString(
        folder.resolve("gres.conf"),
        "Name=gpu File=" + (gpus == 1 ? "/dev/null" : "/dev/null,/dev/zero") + "\n");
    reboot(node);
  }

  Path verdictOf(String node) {
    return folder.resolve(node + ".verdict");
  }

  String settings() {
    return "scheduler: slurm\nslurm: {toolReasons: ['NHC:'], programs: "
        + folder.resolve("bin")
        + "}\n";
  }

  @Override
  public Scheduler scheduler() {
    return new Slurm(
        new Slurm.Installation(folder.resolve("bin"), null),
        new Slurm.Site(List.of("NHC:"), Set.of()));
  }

  String submit(String node) throws Exception {
    return run(
        "sbatch",
        "--parsable",
        "--nodelist=" + node,
        "--time=10",
        "--chdir=" + folder,
        "--wrap=sleep 300");
  }

  @Override
  public String startJob(String node) throws Exception {
    String id = submit(node);
    // Once its output exists, the prolog is over.
    await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(outputOf(id)));
    return id;
  }

  Path outputOf(String job) {
    return folder.resolve("slurm-" + job + ".out");
  }

  @Override
  public void endJob(String id) throws Exception {
    run("scancel", id);
  }

  @Override
  public void drain(String node) throws Exception {
    drain(node, "bad fan");
  }

  @Override
  public void resume(String node) throws Exception {
    run("scontrol", "update", "NodeName=" + node, "State=RESUME");
  }

  @Override
  public boolean takesJobs(String node) throws Exception {
    return describe(node).matches("(idle|mixed|allocated)\\*?\\|none");
  }

  @Override
  public void close() {
    // A job's processes are not the daemons' descendants.
    try {
      run("scancel", "--partition=main");
      await().atMost(Cluster.TIMEOUT).until(() -> run("squeue", "--noheader").isEmpty());
    } catch (Exception e) {
      throw new AssertionError(e);
    } finally {
      daemons.close();
    }
  }
}
