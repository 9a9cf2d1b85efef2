package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The collector in place of dcgm-exporter. */
class DcgmIT extends ClusterTestBase {
  private static final String FIRST =
      "{gpu=\"0\",UUID=\"GPU-stand-in-0\",pci_bus_id=\"00000000:18:00.0\",device=\"nvidia0\","
          + "modelName=\"Stand-in \\\"GPU\\\"\",Hostname=\"gpu01\",hostname=\"gpu01\","
          + "instance=\"gpu01\",DCGM_FI_DRIVER_VERSION=\"550.54.15\"";

  /** Job 77 and a pod share the second GPU. */
  private HostTree startNode(String name) throws Exception {
    SimulatedHost host = SimulatedHost.of(name, 2, 0);
    host.gpus().startJob(1, 4000, "77");
    host.gpus().startJob(1, 4001, "ml/train");
    HostTree tree = HostTree.of(folder.resolve(name), host);
    tree.installNvml();
    tree.write("/run/nvml/busy", "");
    cluster.startAgent(name, tree, Map.of("RACKMEDIC_TELEMETRY_INTERVAL", "1s"));
    return tree;
  }

  private String get(String path) throws Exception {
    return cluster.request("GET", path, "", "").body();
  }

  @Test
  void readingsHaveItsNamesUnitsAndLabelsAndEachNodeIsInOneShard() throws Exception {
    cluster.startCollector("metrics: {shards: 2}");
    startNode("gpu01");
    cluster.awaitMetrics(
        "rackmedic_gpu_sm_active_ratio{node=\"gpu01\",gpu=\"0000:18:00.0\"} 0.022");

    List<String> lines = get("/metrics/dcgm").lines().toList();
    assertThat(lines.stream().filter(line -> line.contains(FIRST)))
        .extracting(line -> line.replace(FIRST, "").replace("DCGM_FI_", "").replace("}", ""))
        .containsExactly(
            "DEV_SM_CLOCK 1980",
            "DEV_MEM_CLOCK 2619",
            "DEV_MEMORY_TEMP 52",
            "DEV_GPU_TEMP 41",
            "DEV_POWER_USAGE 123.456",
            "DEV_TOTAL_ENERGY_CONSUMPTION 7000000000",
            "DEV_GPU_UTIL 97",
            "DEV_MEM_COPY_UTIL 35",
            "DEV_ENC_UTIL 7",
            "DEV_DEC_UTIL 9",
            "DEV_XID_ERRORS,err_code=\"0\",err_msg=\"No Error\" 0",
            "DEV_FB_FREE 70656",
            "DEV_FB_USED 10240",
            "DEV_FB_RESERVED 1024",
            "DEV_NVLINK_BANDWIDTH_TOTAL 121",
            "DEV_VGPU_LICENSE_STATUS 0",
            "DEV_UNCORRECTABLE_REMAPPED_ROWS 1",
            "DEV_CORRECTABLE_REMAPPED_ROWS 3",
            "DEV_ROW_REMAP_FAILURE 0",
            "PROF_GR_ENGINE_ACTIVE 0.012",
            "PROF_PIPE_TENSOR_ACTIVE 0.052",
            "PROF_DRAM_ACTIVE 0.102",
            "PROF_PCIE_TX_BYTES 21200000",
            "PROF_PCIE_RX_BYTES 22300000");
    assertThat(lines).filteredOn(line -> line.startsWith("# TYPE")).hasSize(25);
    assertThat(Stream.of(get("/metrics/dcgm?shard=0"), get("/metrics/dcgm?shard=1")))
        .filteredOn(shard -> shard.contains("gpu01"))
        .hasSize(1);
    assertThat(get("/metrics/dcgm?shard=health")).startsWith("# HELP").doesNotContain("gpu01");
  }

  @Test
  void itIsProtectedLikeTheOtherMetrics() throws Exception {
    cluster.startCollector("protectMetrics: true");

    for (String path : List.of("/metrics/dcgm", "/metrics/dcgm/targets")) {
      assertThat(cluster.request("GET", path, "", "").statusCode()).isEqualTo(401);
    }
  }

  @Tag("full")
  @Test
  void prometheusAnswersTheUsualQueriesWithTheShippedJob() throws Exception {
    cluster.startCollector("metrics: {shards: 3}");
    String job =
        Files.readString(Program.CHECKOUT.resolve("deploy/container/prometheus-dcgm.yml"))
            .replaceFirst("(?s).*scrape_configs:\n", "")
            .replace("127.0.0.1:9477", cluster.address());
    Prometheus prometheus = Prometheus.start(cluster, folder, cluster.address(), job);
    HostTree first = startNode("gpu01");
    startNode("gpu02");

    prometheus.awaitValue("sum(up{job='dcgm-exporter'})", "3");
    prometheus.awaitValue("count(DCGM_FI_DEV_GPU_UTIL{hpc_job='77',gpu='1',shard=''})", "2");
    prometheus.awaitValue("sum by (pod) (DCGM_FI_DEV_FB_USED{namespace='ml'})", "20480");
    assertThat(prometheus.ask("label/instance/values?match[]=", "DCGM_FI_DEV_GPU_TEMP"))
        .hasToString("[\"gpu01\",\"gpu02\"]");
    String chosen = "{instance=~'gpu01|gpu02', gpu=~'0'}";
    Map.of(
            "avg(DCGM_FI_DEV_GPU_TEMP%s)", "41",
            "sum(DCGM_FI_DEV_POWER_USAGE%s)", "246.912",
            "DCGM_FI_DEV_SM_CLOCK%s * 1000000", "1980000000",
            "max by (Hostname) (DCGM_FI_DEV_GPU_UTIL%s) > 90", "97",
            "DCGM_FI_DEV_FB_USED%s / (DCGM_FI_DEV_FB_USED + DCGM_FI_DEV_FB_FREE) > bool 0.1", "1",
            "increase(DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS%s[5m])", "0",
            "DCGM_FI_PROF_PIPE_TENSOR_ACTIVE%s", "0.052")
        .forEach((query, value) -> prometheus.awaitValue(query.formatted(chosen), value));

    first.write("/run/nvml/lost", "");
    prometheus.awaitValue("count(DCGM_FI_DEV_GPU_TEMP{hostname='gpu01'})", "1");
    Files.writeString(
        first.at("/dev/kmsg"),
        "3,900,90000000,-;NVRM: Xid (PCI:0000:28:00): 79, GPU has fallen off the bus.\n",
        StandardOpenOption.APPEND);
    prometheus.awaitValue("DCGM_FI_DEV_XID_ERRORS{gpu='1',hpc_job='77',err_code='79'} > 0", "79");
  }
}
