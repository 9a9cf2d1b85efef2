package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's side of a link test, with stand-ins for perftest. */
class LinkTestProcedureTest {
  private static final LinkEnd SERVER = new LinkEnd("mlx5_0", 1, null, null);
  private static final LinkEnd CLIENT = new LinkEnd("mlx5_1", 1, "192.0.2.7", 16);
  private static final String ROW =
      " #bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]\n"
          + " 65536 100 0.00 1000.00 0.1";

  private final AgentHarness harness = new AgentHarness(1, 2).start();

  private ActionResult test(int soakSeconds, LinkEnd... ends) {
    return harness.order(new Action.TestLink(List.of(ends), 18515, soakSeconds, true));
  }

  @Test
  void allFourProgramsAndIbpingRun() {
    ActionResult result = test(0, CLIENT);
    assertThat(result.steps())
        .extracting(Step::command)
        .containsExactly(
            "ib_write_bw -d mlx5_1 -i 1 -p 18515 -F --report_gbits -s 65536 -q 4 -t 16 -u 18 -D 3"
                + " 192.0.2.7",
            "ibping -c 20 -f -C mlx5_1 -P 1 -L 16",
            "ib_read_bw -d mlx5_1 -i 1 -p 18515 -F --report_gbits -s 65536 -q 4 -t 16 -u 18 -D 3"
                + " 192.0.2.7",
            "ib_write_lat -d mlx5_1 -i 1 -p 18515 -F -n 1000 192.0.2.7",
            "ib_read_lat -d mlx5_1 -i 1 -p 18515 -F -n 1000 192.0.2.7");
    assertThat(result.tests().getFirst().figures())
        .isEqualTo(
            Map.of(
                "writeGbps",
                384.0,
                "readGbps",
                384.0,
                "writeLatencyUsec",
                1.52,
                "readLatencyUsec",
                1.52,
                "pingUsec",
                41.0));
  }

  @Test
  void efaIsTestedOverItsOwnTransport() {
    harness.host.kernel().bind(SimulatedPorts.address(0), "efa");

    assertThat(test(0, SERVER).steps())
        .hasSize(4)
        .allMatch(step -> step.command().contains(" -x 0 -c SRD "));
  }

  @Test
  void megabytesAreMebibytes() {
    harness.host.control().installAnswering("ib_write_bw", _ -> ROW);
    assertThat(test(0, CLIENT).tests().getFirst().figure(Figure.WRITE_GBPS)).contains(8.3886);
  }

  @Test
  void onEthernetTheRoutableGidIsChosen() {
    String port = SimulatedPorts.folder(0);
    harness.host.files().put(port + "link_layer", "Ethernet");
    List<String> gids =
        List.of(
            "fe80:0000:0000:0000:0000:00ff:fe00:0001",
            "fe80:0000:0000:0000:0000:00ff:fe00:0001",
            "0000:0000:0000:0000:0000:ffff:c000:0201",
            "0000:0000:0000:0000:0000:ffff:c000:0201",
            "0000:0000:0000:0000:0000:0000:0000:0000");
    for (int index = 0; index < gids.size(); index++) {
      harness.host.files().put(port + "gids/" + index, gids.get(index));
      harness
          .host
          .files()
          .put(port + "gid_attrs/types/" + index, index % 2 == 0 ? "IB/RoCE v1" : "RoCE v2");
    }
    assertThat(test(0, SERVER).steps())
        .hasSize(4)
        .allMatch(step -> step.command().contains(" -x 3 "));
  }

  @Test
  void gpuMemoryIsUsedOnlyForAGpuBehindTheSameSwitch() {
    harness.host.kernel().load("nvidia_peermem", Map.of());
    harness
        .host
        .control()
        .installAnswering(
            "ib_write_bw",
            arguments -> arguments.contains("--help") ? "  --use_cuda=<cuda device id>" : ROW);
    assertThat(test(0, SERVER).tests().getFirst().facts()).containsEntry("memory", "host");

    String upstream = PciBus.DEVICES + SimulatedPorts.address(0) + "/../../";
    harness.host.files().put(upstream + "vendor", "0x1000");
    harness
        .host
        .files()
        .put(upstream + "0000:17:00.0/" + SimulatedGpus.address(0) + "/vendor", "0x10de");
    assertThat(test(0, SERVER).steps())
        .extracting(step -> step.command().contains("--use_cuda=0"))
        .containsExactly(true, true, false, false);
  }

  @Test
  void aSoakFailsWhenErrorsRiseAndAShortTestOnlyWhenTheLinkDrops() {
    harness
        .host
        .control()
        .installAnswering(
            "ib_read_bw",
            _ -> {
              harness.host.ports().count(0, "symbol_error", 2);
              return ROW;
            });
    assertThat(test(0, SERVER).tests().getFirst().verdict()).isEqualTo(TestVerdict.PASSED);
    ActionResult soak = test(600, SERVER);
    assertThat(soak.steps().getFirst().command()).endsWith("-D 300");
    assertThat(soak.tests().getFirst().summary())
        .isEqualTo("symbol_error rose by 2 during the test");
    assertThat(soak.tests().getFirst().facts()).containsKey(TestResult.OWN_FAULT);

    harness.host.ports().count(1, "symbol_error", 65_535);
    assertThat(test(600, CLIENT).tests().getFirst().facts().get(TestResult.NOTE))
        .startsWith("symbol_error cannot count");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        " Completion with error at client | FAILED",
        "Couldn't connect to 192.0.2.7:18515 | UNKNOWN",
        "Failed to modify QP 18 to RTR | UNKNOWN",
        "libibverbs.so.1: cannot open shared object file | UNKNOWN"
      })
  void onlyTheLinksOwnFailuresCountAgainstIt(String output, TestVerdict verdict) {
    harness.host.control().installFailing("ib_write_bw", output);
    ActionResult result = test(0, CLIENT);
    assertThat(result.tests().getFirst().verdict()).isEqualTo(verdict);
    assertThat(result.tests().getFirst().summary()).contains(output);
    assertThat(result.steps()).hasSize(1);
  }

  @Test
  void lostPingsFailAndAnAbsentIbpingIsOnlyNoted() {
    harness
        .host
        .control()
        .installAnswering(
            "ibping",
            _ ->
                "--- x ibping statistics ---\n"
                    + "20 packets transmitted, 17 received, 15% packet loss");
    assertThat(test(0, CLIENT).tests().getFirst().summary())
        .isEqualTo("ibping: 17 of 20 packets came back");
    harness.host.control().uninstall("ibping");
    TestResult result = test(0, CLIENT).tests().getFirst();
    assertThat(result.verdict()).isEqualTo(TestVerdict.PASSED);
    assertThat(result.facts().get(TestResult.NOTE)).contains("infiniband-diags");
  }

  @Test
  void aJobOrAMissingPerftestIsARefusalAndAMonitorIsNot() {
    harness.host.kernel().startProcess(900, "nv-hostengine", 0, "/dev/nvidia0");
    assertThat(test(0, SERVER).status()).isEqualTo(ActionResult.Status.RAN);
    harness.host.kernel().startProcess(901, "nv-hostengine", 1234, "/dev/infiniband/uverbs0");
    assertThat(test(0, SERVER).detail())
        .isEqualTo("the node is in use: nv-hostengine (process 901) has uverbs0 open");
    harness.host.control().uninstall("ib_read_lat");
    assertThat(test(0, SERVER).detail()).endsWith("it comes with the package perftest");
    assertThat(harness.run(10).findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"device\":\"-h\"",
        "\"device\":\"../x\"",
        "\"device\":\"mlx5_0\",\"server\":\"example.org\"",
        "\"device\":\"mlx5_0\",\"server\":\"--help\""
      })
  void anOrderCannotSmuggleArguments(String fields) {
    harness.send(
        Json.write(harness.orderFor(new Action.TestLink(List.of(SERVER), 18515, 0, false)))
            .replace("\"device\":\"mlx5_0\"", fields));
    assertThat(harness.results().getLast().detail()).contains("does not understand");
  }
}
