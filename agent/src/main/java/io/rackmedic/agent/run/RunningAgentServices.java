package io.rackmedic.agent.run;

import io.rackmedic.agent.capture.Capture;
import io.rackmedic.agent.host.GatedNvml;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.repair.AgentServices;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.agent.store.ToolReadings;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.AgentMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What the running agent does for its repairs. They call it from a worker thread. */
record RunningAgentServices(
    AgentConfig config,
    AgentEnvironment environment,
    GatedNvml nvml,
    KernelLogSource kernelLog,
    CounterRises rises,
    StateFile state,
    Supplier<ToolReadings> tools,
    Supplier<String> commandId,
    Consumer<AgentMessage> uplink)
    implements AgentServices {
  /** The agent's heap is small, and the end of the log is what matters. */
  private static final int MAX_LOG_BYTES = 2 << 20;

  private static final Duration PART_INTERVAL = Duration.ofMillis(200);

  @Override
  public boolean releaseGpus() {
    return nvml.shut();
  }

  @Override
  public void devicesReset(Predicate<String> devices) {
    kernelLog.devicesReset(devices);
    countersReset(devices);
  }

  @Override
  public Runnable expectBridgeErrors() {
    return kernelLog.expectBridgeErrors();
  }

  @Override
  public void countersReset(Predicate<String> devices) {
    rises.reset(devices);
  }

  /**
   * With the readings that NVML and the tools last gave: a broken device may hang the next call.
   */
  @Override
  public int sendCapture() throws IOException {
    var archive = new ByteArrayOutputStream();
    var _ =
        Capture.write(
            archive,
            config,
            new Host(environment.host().files(), environment.host().control(), nvml.lastSample()),
            environment.clock(),
            Optional.of(Json.write(state.get())),
            tools.get(),
            new Capture.Extent(false, MAX_LOG_BYTES));
    byte[] zip = archive.toByteArray();
    int size = AgentMessage.CapturePart.BYTES;
    int parts = Math.ceilDiv(zip.length, size);
    if (parts > AgentMessage.CapturePart.MAX_PARTS) {
      throw new IOException("the capture is too large to send");
    }
    for (int index = 0; index < parts; index++) {
      var part =
          new AgentMessage.CapturePart(
              commandId.get(),
              index,
              parts,
              Base64.getEncoder()
                  .encodeToString(
                      Arrays.copyOfRange(
                          zip, index * size, Math.min(zip.length, (index + 1) * size))));
      environment.loop().execute(() -> uplink.accept(part));
      environment.host().control().pause(PART_INTERVAL);
    }
    return zip.length;
  }
}
