package io.rackmedic.app;

import static io.rackmedic.app.Chromium.expect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.job.JobReport.Verdict;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs on real Slurm. Only the nodes' hardware is simulated. */
@Tag("full")
class SlurmJobsIT {
  @TempDir Path folder;
  private SlurmEnvironment slurm;
  private ScheduledCluster scheduled;
  private Cluster cluster;

  @BeforeEach
  void startSlurm(@TempDir Path ofSlurm) throws Exception {
    slurm = new SlurmEnvironment(ofSlurm);
  }

  private void start(String settings) throws Exception {
    scheduled = new ScheduledCluster(folder, slurm.settings() + settings);
    cluster = scheduled.cluster;
    scheduled.awaitHealthy();
  }

  @AfterEach
  void stop() throws Exception {
    try (SlurmEnvironment _ = slurm;
        ScheduledCluster _ = scheduled) {
      // Both are closed, whichever fails.
    }
  }

  private void on(int node, Consumer<SimulatedHost> change) {
    scheduled.fleet.after(Duration.ZERO, node, change);
  }

  /** The agent is given time to see whose the GPUs are. */
  private void giveGpus(int node, String job, int... gpus) {
    on(node, host -> IntStream.of(gpus).forEach(gpu -> host.gpus().startJob(gpu, 900 + gpu, job)));
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> cluster.metrics().contains("hpc_job=\"" + job + "\""));
  }

  private void loseGpu(int node) {
    on(
        node,
        host -> {
          host.gpus().failWith(1, NvmlCode.GPU_LOST);
          host.kernel().log("NVRM: Xid (PCI:0000:28:00): 79, GPU has fallen off the bus.");
        });
  }

  private JobReport report(String job, Object... options) throws Exception {
    Program program =
        cluster.client(
            Stream.concat(Stream.of("job", job, "-o", "json"), Stream.of(options)).toArray());
    JobReport report = Json.read(program.out(), JobReport.class);
    assertThat(program.exitCode()).isEqualTo(report.verdict().exitCode());
    return report;
  }

  private String field(String job, String format) throws Exception {
    return slurm.run("squeue", "--noheader", "--states=all", "--jobs=" + job, "--format=" + format);
  }

  private void awaitField(String job, String format, String regex) {
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> assertThat(field(job, format)).matches(regex));
  }

  @Test
  void faultsFromBeforeAndDuringAJobAJobWithNoneAndAnUnknownId() throws Exception {
    start("");
    loseGpu(1);
    scheduled.awaitGuard("gpu001", "approval");
    Thread.sleep(Duration.ofSeconds(1));
    String before = slurm.startJob("gpu001");
    String during = slurm.startJob("gpu002");
    String sound = slurm.startJob("gpu003");
    slurm.run("scontrol", "update", "JobId=" + during, "Comment=run 7 |\nmine");
    giveGpus(2, during, 1);
    loseGpu(2);
    awaitField(during, "%k", "run 7 \\|\nmine rackmedic: gpu002 has failed. GPU .*0000:28:00.0.*");
    for (String job : List.of(before, during, sound)) {
      slurm.endJob(job);
      awaitField(job, "%T", "CANCELLED");
    }

    assertThat(report(before).summary())
        .matches("A hardware fault on gpu001: GPU .*0000:28:00.0.*since before the job started.*");
    assertThat(report(during).summary())
        .matches("A hardware fault on gpu002: GPU .*0000:28:00.0.*s into the job.*");
    assertThat(field(sound, "%k")).isEqualTo("(null)");
    assertThat(report(sound).verdict()).isEqualTo(Verdict.NO_SIGN);
    assertThat(cluster.client("job", sound).out())
        .contains("Job " + sound + " of root ran on gpu003 from", "no sign of a hardware fault");
    Program unknown = cluster.client("job", "4711");
    assertThat(unknown.exitCode()).isEqualTo(64);
    assertThat(cluster.client("job", "4711", "--link").exitCode()).isEqualTo(64);
    assertThat(unknown.err()).contains("No job '4711' is on record");

    Path log =
        Files.writeString(
            folder.resolve("job.out"),
            "gpu003:77:90 [0] transport/net_ib.cc:93 NCCL WARN NET/IB : mlx5_2:1 Got async event :"
                + " port error\n");
    assertThat(report(sound, "--log", log).suspects().getFirst())
        .extracting(JobReport.Suspect::node, JobReport.Suspect::device)
        .containsExactly("gpu003", "mlx5_2/1");
    assertOwnersPage(during, sound);
  }

  private void assertOwnersPage(String job, String anothers) throws Exception {
    String address =
        cluster.client("job", job, "--link").succeeded().out().lines().findFirst().orElseThrow();
    String key = address.replaceFirst(".*&key=", "");
    assertThat(Stream.of("job?id=" + anothers, "job/link?id=" + job, "nodes"))
        .allSatisfy(path ->
            assertThat(cluster.request("GET", "/api/v1/" + path, key, "").statusCode())
                .isIn(401, 403));
    try (var browser = new Chromium()) {
      Page tab = browser.tab;
      tab.navigate(address);
      expect(browser.region("Verdict")).containsText("A hardware fault on gpu002");
      expect(browser.region("Suspects")).containsText("Likely");
      assertThat(browser.violations()).isEmpty();
      tab.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target/job-owner.png")));

      tab.navigate("http://" + cluster.address() + "/#token=" + cluster.adminToken());
      tab.getByText("Jobs", new Page.GetByTextOptions().setExact(true)).click();
      tab.getByLabel("Job", new Page.GetByLabelOptions().setExact(true)).fill(anothers);
      browser.button("Look up").click();
      expect(browser.region("Verdict")).containsText("no sign of a hardware fault");
      browser.button("Make an address for its owner").click();
      expect(tab.locator(".shared")).containsText("Anyone with this address");
      assertThat(browser.violations()).isEmpty();
      tab.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target/job-operator.png")));
      assertThat(browser.errors).isEmpty();
    }
  }

  @Test
  void withNoSettingAJobOnALostGpuRunsOnAndASlowGpuIsNamed() throws Exception {
    start("automation: auto\n");
    String dead = slurm.startJob("gpu001");
    String slow = slurm.startJob("gpu002");
    giveGpus(1, dead, 1);
    loseGpu(1);
    on(2, host -> IntStream.of(2, 7).forEach(gpu -> host.gpus().lockClock(gpu, 1200)));
    giveGpus(2, slow, 0, 1, 2, 3);
    awaitField(dead, "%k", "rackmedic: gpu001 has failed.*");

    JobReport report = report(slow, "--watch", "5s");
    assertThat(report.verdict()).isEqualTo(Verdict.HARDWARE_SUSPECTED);
    assertThat(report.suspects())
        .as("GPU 7 is not the job's")
        .singleElement()
        .asString()
        .contains("GPU 2", "runs at 1,200 MHz, against 1,980");
    assertThat(field(dead, "%T %N")).isEqualTo("RUNNING gpu001");
  }

  @Test
  void withTheSettingsItIsRequeuedAndADeadlineCancelsWhatCannotBe() throws Exception {
    start("automation: auto\njobs: {requeueOnLostGpu: true, drainDeadline: 20s}\n");
    String array =
        slurm.run(
            "sbatch",
            "--parsable",
            "--array=3-4",
            "--nodelist=gpu001",
            "--exclusive",
            "--time=10",
            "--chdir=" + folder,
            "--wrap=sleep 300");
    String task = array + "_3";
    String fixed =
        slurm.run(
            "sbatch",
            "--parsable",
            "--no-requeue",
            "--nodelist=gpu002",
            "--time=10",
            "--chdir=" + folder,
            "--wrap=sleep 300");
    awaitField(task, "%T", "RUNNING");
    awaitField(fixed, "%T", "RUNNING");
    giveGpus(1, field(task, "%A"), 1);
    giveGpus(2, fixed, 1);
    assertThat(report(array, "--watch", "0").runs()).extracting(JobRun::id).containsExactly(task);
    loseGpu(1);
    loseGpu(2);

    awaitField(task, "%T", "PENDING");
    assertThat(field(fixed, "%T")).isEqualTo("RUNNING");
    awaitField(fixed, "%T", "CANCELLED");
    assertThat(scheduled.story("gpu002"))
        .contains("treatment job " + fixed + " cannot be started again, so it is left running");
    JobReport requeued = report(task);
    assertThat(requeued.verdict()).isEqualTo(Verdict.HARDWARE_FAULT);
    assertThat(requeued.events())
        .anyMatch(event -> event.text().startsWith("Job " + task + " is to be requeued"));
  }
}
