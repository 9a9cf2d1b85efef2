package io.rackmedic.app;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder and a cluster, and stops whatever it has started. */
abstract class ClusterTestBase {
  @TempDir Path folder;
  Cluster cluster;

  @BeforeEach
  void makeCluster() {
    cluster = new Cluster(folder);
  }

  @AfterEach
  void stopCluster() throws IOException {
    cluster.close();
  }

  HostTree tree(String name, int gpus, int ports) throws Exception {
    return HostTree.of(folder.resolve(name), SimulatedHost.of(name, gpus, ports));
  }
}
