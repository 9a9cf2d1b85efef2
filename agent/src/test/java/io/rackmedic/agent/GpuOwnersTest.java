package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.work.Owner;
import io.rackmedic.agent.work.ProcessOwners;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which job or pod has a GPU. */
class GpuOwnersTest {
  private static final String GPU = SimulatedGpus.address(1);
  private static final String UID = "0a1b2c3d-1111-2222-3333-444455556666";
  private static final String CONTAINER = "ab".repeat(32);

  private final AgentHarness harness = new AgentHarness(2, 0);
  private final SimulatedGpus gpus = harness.host.gpus();
  private final MemoryFiles files = harness.host.files();

  private boolean isOwnedBy(String job) {
    return harness.run(15).reading(Metric.GPU_OWNER, GPU, job, "", "", "").isPresent();
  }

  private boolean isOwnedByPod(String container) {
    return harness.run(15).reading(Metric.GPU_OWNER, GPU, "", "ml", "train", container).isPresent();
  }

  private Optional<String> jobOf(String pid) {
    return ProcessOwners.of(files, pid).map(Owner::id);
  }

  @Test
  void aLostGpuKeepsItsJobUntilTheProcessEnds() {
    gpus.startJob(1, 4000, "77");
    harness.start();
    assertThat(isOwnedBy("77")).isTrue();

    gpus.failWith(1, NvmlCode.GPU_LOST);
    assertThat(isOwnedBy("77")).isTrue();
    gpus.failLibraryWith(NvmlCode.UNKNOWN_ERROR);
    assertThat(isOwnedBy("77")).isTrue();
    gpus.endJob(4000);
    assertThat(isOwnedBy("77")).isFalse();
  }

  @Test
  void aLaterProcessWithTheSameIdDoesNotInheritALostGpu() {
    gpus.startJob(1, 4000, "77");
    harness.start().run(15);
    gpus.failWith(1, NvmlCode.GPU_LOST);
    harness.run(15);

    gpus.endJob(4000);
    gpus.startJob(0, 4000, "78");
    assertThat(isOwnedBy("77")).isFalse();
    assertThat(isOwnedBy("78")).isFalse();
  }

  @Test
  void aSharedGpuHasEachOfItsOwners() {
    gpus.startJob(1, 4000, "77");
    gpus.startJob(1, 4001, "ml/train");
    harness.start();

    assertThat(isOwnedBy("77")).isTrue();
    assertThat(isOwnedByPod("main")).isTrue();
  }

  @Test
  void aPodHasItsIdleGpuUntilItEnds() {
    String cgroup = "/sys/fs/cgroup/kubepods/burstable/pod" + UID;
    files.put(cgroup + "/cgroup.procs", "");
    files.put("/var/log/pods/ml_train_" + UID + "/notebook/0.log", "");
    files.put(
        "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint",
        """
        {"Data": {"PodDeviceEntries": [{"PodUID": "%s", "ContainerName": "notebook",
          "ResourceName": "nvidia.com/gpu", "DeviceIDs": {"-1": ["%s::3"]}}]}, "Checksum": 1}
        """
            .formatted(UID, SimulatedGpus.uuid("node", GPU)));
    harness.start();
    assertThat(isOwnedByPod("notebook")).isTrue();

    files.remove(cgroup);
    assertThat(isOwnedByPod("notebook")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"Data\": {\"PodDev", "null", "[1]", "{\"Data\": 7}"})
  void aDamagedCheckpointCostsNoOtherOwner(String text) {
    files.put("/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint", text);
    gpus.startJob(1, 4000, "ml/train");
    harness.start();

    assertThat(isOwnedByPod("main")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "4:devices:/slurm/uid_1000/job_12/step_0/task_0, 12",
    "4:devices:/slurm_gpu01/uid_1000/job_12, 12",
    "0::/system.slice/gpu01_slurmstepd.scope/job_12/step_batch/user/task_0/job_99, 12",
    "0::/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0,",
    "0::/user.slice/user-1000.slice/user@1000.service/slurmstepd.scope/job_12,",
    "0::/system.slice/job_12.service,"
  })
  void slurmsCgroupsNameTheJobAndAUsersOwnDoNot(String cgroup, String job) {
    files.put("/proc/50/cgroup", cgroup);
    files.put("/proc/50/environ", "SLURM_JOB_ID=13");

    assertThat(jobOf("50")).isEqualTo(Optional.ofNullable(job));
  }

  @ParameterizedTest
  @CsvSource({"0 0 0 0, 12", "1000 1000 1000 1000,", "1000 0 0 0,"})
  void onlyRootsStepDaemonNamesTheJobOfItsDescendants(String users, String job) {
    files.put("/proc/50/stat", "50 (a) S 7 (b) S 40 50");
    files.put("/proc/40/stat", "40 (bash) S 30 40");
    files.put("/proc/30/comm", "slurmstepd");
    files.put("/proc/30/status", "Uid:\t" + users);
    files.put("/proc/30/cmdline", "slurmstepd: [12.batch]\0\0");

    assertThat(jobOf("50")).isEqualTo(Optional.ofNullable(job));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0::/kubepods.slice/kubepods-pod0a1b2c3d_1111_2222_3333_444455556666.slice/crio-%s.scope",
        "3:memory:/kubepods/besteffort/pod" + UID + "/%s"
      })
  void bothCgroupDriversNameThePodAndItsContainer(String cgroup) {
    files.put("/proc/50/cgroup", cgroup.replace("%s", CONTAINER));
    files.put("/var/log/pods/ml_train_" + UID + "/side-car/0.log", "");
    files.put("/var/log/containers/train_ml_side-car-" + CONTAINER + ".log", "");

    assertThat(ProcessOwners.of(files, "50")).contains(new Owner.Pod("ml", "train", "side-car"));
  }

  @Test
  void theLastXidIsTheLatestAndZeroBeforeAny() {
    assertThat(harness.start().run(5).reading(Metric.GPU_LAST_XID, GPU)).contains(0.0);

    for (int code : new int[] {31, 13}) {
      harness.host.kernel().setUptime(Duration.ofHours(100 - code));
      harness.host.kernel().log("NVRM: Xid (PCI:0000:28:00): " + code + ", pid=1, name=python");
      assertThat(harness.run(5).reading(Metric.GPU_LAST_XID, GPU)).contains((double) code);
    }
  }
}
