package io.rackmedic.agent.triage;

import static io.rackmedic.agent.triage.Pastes.outcome;
import static io.rackmedic.agent.triage.Pastes.triage;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.job.LogVerdict;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobLogTest {
  private static final String NCCL = "gpu1:40:41 [3] x.cc:9 NCCL WARN ";
  private static final String TIMEOUT =
      "[rank2]: Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7)\n";
  private static final String OOM = "torch.OutOfMemoryError: CUDA out of memory.\n";
  private static final String TRACEBACK = "Traceback (most recent call last):\n";

  private static LogVerdict verdict(String... files) {
    return requireNonNull(triage(files).verdict());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ada@login1:~$ grep -c '%s' slurm-1.out",
        "(base) [ada@login1 run]$ grep -c '%s' slurm-1.out",
        "Could this be \"CUDA error: %s\" like last week?",
        "We looked for `%s` too.",
        "[rank0]:   File \"train.py\", line 88, in run\n[rank0]:     if '%s' in str(e):"
      })
  void anErrorThatIsOnlyMentionedBlamesNoNode(String mention) {
    String text = mention.formatted("uncorrectable ECC error encountered") + "\n" + TRACEBACK + OOM;
    assertThat(verdict(text).blame()).isEqualTo(LogVerdict.Blame.JOB);
    assertThat(triage(text).findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"level\": \"error\", \"message\": \"CUDA error: %s\"}",
        "level=error err=\"CUDA error: %s\"",
        "RuntimeError(\"CUDA error: %s\")",
        "  File \"<stdin>\", line 1, in <module>\nRuntimeError: CUDA error: %s",
        "Cuda failure '%s' in \"all_reduce\""
      })
  void anErrorThatAProgramQuotesStillCounts(String logged) {
    assertThat(verdict(logged.formatted("uncorrectable ECC error encountered") + "\n").blame())
        .isEqualTo(LogVerdict.Blame.NODE);
  }

  /** Each fault is followed by its look-alike. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          gpu-ecc;          node;    RuntimeError: CUDA error: uncorrectable ECC error encountered
          healthy;          job;     RuntimeError: CUDA error: an illegal memory access was encountered
          nvlink-errors;    node;    CUDA error: uncorrectable NVLink error detected during the execution
          unknown;          unknown; CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error
          fabric-not-ready; node;    Error 802: system not yet initialized
          unknown;          unknown; CUDA error: initialization error
          gpu-lost;         node;    @nvmlDeviceGetHandleByIndex(2) failed: GPU is lost
          unknown;          unknown; @nvmlDeviceGetHandleByIndex(2) failed: Not Found
          driver-mismatch;  node;    @nvmlInit_v2() failed: Driver/library version mismatch
          healthy;          set-up;  @Cuda failure 'CUDA driver version is insufficient for CUDA runtime version'
          hca-error;        node;    @NET/IB : mlx5_3:1 async fatal event: local catastrophic error
          unknown;          unknown; @NET/IB : mlx5_3:1 async fatal event on QP (0x1): local work queue catastrophic error
          port-down;        node;    @NET/IB : mlx5_3:1 Got non-fatal async event: port error(10)
          unknown;          unknown; @NET/IB : mlx5_3:1 Got non-fatal async event: client reregistration(17)
          node-dead;        node;    srun: error: Node failure on gpu7
          node-dead;        node;    slurmstepd: error: *** JOB 7 ON gpu1 CANCELLED AT 10:00 DUE TO NODE FAILURE ***
          healthy;          job;     slurmstepd: error: *** JOB 7 ON gpu1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***
          gpu-test-failed;  node;    # Out of bounds values : 12 FAILED
          healthy;          nobody;  # Out of bounds values : 0 OK
          gpu-test-failed;  node;    1024  256  float  sum  -1  20.1  0.05  0.09  0  20.2  0.05  0.09  16
          unknown;          unknown; 1024  256  float  sum  -1  20.1  0.05  0.09  0  20.2  0.05  0.09  0
          unknown;          unknown; 1024  256  float  sum  20.1  0.05  0.09  2e-07  20.2  0.05  0.09  2e-07
          acs-redirect;     set-up;  @NET/IB: Got completion from peer 10.0.0.2<9> with status=IBV_WC_LOC_PROT_ERR(4) vendor_err=81
          unknown;          unknown; @NET/IB : Got completion from peer 10.0.0.2<9> with status=12 len=4 vendor err 129
          fabric-not-ready; node;    transport/nvls.cc:158 NCCL WARN Cuda failure 1 'invalid argument'
          healthy;          job;     transport/nvls.cc:158 NCCL WARN Cuda failure 2 'out of memory'
          healthy;          set-up;  @Error while creating shared memory segment /dev/shm/nccl-a1 (size 9)
          healthy;          set-up;  @Call to ibv_reg_mr failed with error Cannot allocate memory
          healthy;          job;     slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.
          healthy;          job;     Traceback (most recent call last):~  File "a.py", line 1~KeyError: 'lr'
          unknown;          unknown; Traceback (most recent call last):~OSError: [Errno 5] Input/output error
          healthy;          nobody;  @Failed to open libibverbs.so~# Out of bounds values : 0 OK
          """)
  void aMessageBlamesWhomItShould(String outcome, String blame, String message) {
    String log = message.replace("@", NCCL).replace('~', '\n');
    assertThat(outcome(log)).isEqualTo(outcome);
    assertThat(verdict(log).blame().word()).isEqualTo(blame);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          '5: ';                                          ; 5
          '[1,5]<stderr>:';                               ; 5
          '> gpu7: [rank5]: ';                   gpu7     ; 5
          '1: [default1]:[rank5]:';                       ; 5
          '[pod/train-1/main] ';                 train-1  ;
          '(Worker pid=77, ip=10.0.0.7) ';       10.0.0.7 ;
          'Mar  2 08:00:01 gpu7 python[41]: ';   gpu7     ;
          """)
  void launchersNameTheHostOrTheRank(String prefix, String host, Integer rank) {
    assertThat(verdict(prefix + OOM).cause())
        .isEqualTo(new LogVerdict.Witness(1, OOM.strip(), host, rank, null, null, null));
  }

  @Test
  void theCauseIsFoundBehindItsWitnessesAndPlacedByOtherLines() {
    Triage.Result result =
        triage(
            "gpu2:9:9 [1] NCCL INFO comm 0x1 rank 9 nranks 16 cudaDev 1 - Init COMPLETE\n"
                + "gpu5:9:9 [1] NCCL INFO comm 0x2 rank 9 nranks 10 cudaDev 1 - Init COMPLETE\n\n"
                + NCCL
                + "NET/IB : Got completion from peer fe80::2%ib0<77> with status=12 hca mlx5_3\n"
                + TIMEOUT
                + "[rank9]: RuntimeError: CUDA error: uncorrectable ECC error encountered\n");
    LogVerdict verdict = requireNonNull(result.verdict());
    assertThat(verdict.cause()).extracting("line", "host", "rank").containsExactly(6L, "gpu2", 9);
    assertThat(verdict.witnesses())
        .extracting("host", "rank", "gpu", "port", "peer")
        .containsExactly(
            tuple("gpu1", null, 3, "mlx5_3/1", "fe80::2"), tuple(null, 2, null, null, null));
    assertThat(result.findings()).extracting(Finding::host).containsExactly("gpu2");
  }

  @Test
  void torchrunsRootCausePlacesAnErrorThatNamesNobody() {
    String report =
        """
        Root Cause (first observed failure):
          host      : gpu4
          rank      : 3 (local_rank: 3)
        """;
    assertThat(verdict(OOM + report).cause()).extracting("host", "rank").containsExactly("gpu4", 3);
  }

  @Test
  void aRankThatTwoHostsClaimIsPlacedOnNeither() {
    String group = ":9:9 [1] NCCL INFO comm 0x1 rank 1 nranks 8 cudaDev 1\n";
    assertThat(verdict("gpu1" + group + "gpu2" + group + "[rank1]: " + OOM).cause())
        .extracting("host", "rank")
        .containsExactly(null, 1);
  }

  @Test
  void theBatchHostIsNotTheNodeThatFailed() {
    assertThat(
            triage("gpu1: *** JOB 7 ON gpu1 CANCELLED AT 10:00 DUE TO NODE FAILURE ***").findings())
        .extracting(Finding::host)
        .containsOnlyNulls();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        TIMEOUT + "*** JOB 7 ON gpu1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***",
        "ImportError: no apex, so a slower path is used\n" + TIMEOUT,
        "Exception ignored in: <f>\n" + TRACEBACK + "TypeError: x\n" + TIMEOUT,
        TIMEOUT + TRACEBACK + "[rank2]: AttributeError: no group"
      })
  void noiseAroundAHangDoesNotClearTheNodes(String log) {
    assertThat(verdict(log).blame()).isEqualTo(LogVerdict.Blame.UNKNOWN);
    assertThat(verdict(log).cause()).extracting("rank").isEqualTo(2);
  }

  @Test
  void aPortThatCameBackYieldsToADefiniteCause() {
    String down = NCCL + "NET/IB : Got async event : port error\n";
    assertThat(verdict(down + OOM).blame()).isEqualTo(LogVerdict.Blame.NODE);
    assertThat(verdict(down + down.replace("port error", "port active") + OOM).blame())
        .isEqualTo(LogVerdict.Blame.JOB);
  }

  @Test
  void theFilesOfOneJobHaveOneCause() {
    assertThat(triage(TIMEOUT, OOM).health()).isEqualTo(Health.HEALTHY);
    assertThat(verdict(TIMEOUT, OOM).cause()).extracting("file").isEqualTo("1");
    assertThat(verdict(TIMEOUT, OOM).witnesses()).extracting("file").containsExactly("0");
    assertThat(triage(TIMEOUT, TIMEOUT).health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void aStormOfWitnessesHidesNoCause() {
    String storm =
        IntStream.range(0, 300)
            .mapToObj(rank -> TIMEOUT.replace("k2", "k" + rank))
            .collect(joining());
    assertThat(verdict(storm + OOM).blame()).isEqualTo(LogVerdict.Blame.JOB);
    assertThat(verdict(storm + OOM).witnesses()).hasSize(100);
  }

  @Test
  void anXidBesideAHangIsALead() {
    assertThat(
            verdict(TIMEOUT + "NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.").next())
        .startsWith("Start with gpu-xid 79 0000:3b:00.0");
  }

  @Test
  void aDaemonsTracebackDoesNotMakeASystemLogAJobs() {
    String stamp = "Mar  2 08:00:01 gpu7 ";
    Triage.Result result =
        triage(stamp + "kernel: eth0: up\n" + stamp + "cloud-init[9]: " + TRACEBACK);
    assertThat(result.judged()).containsExactly("kernel-log");
    assertThat(result.health()).isEqualTo(Health.HEALTHY);
  }
}
