package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.command.HoldCommand;
import io.rackmedic.agent.command.ReleaseCommand;
import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** A hold that is set on the node itself. */
class LocalHoldTest {
  private static final Action REBOOT = new Action.Reboot();

  private final AgentHarness harness = new AgentHarness(1, 1).start();

  private void hold(Duration length) throws IOException {
    harness.storage.write(
        LocalHold.FILE, Json.write(new Hold("ana", "new cable", harness.now().plus(length))));
  }

  @Test
  void itStopsTheVeryNextOrderAndLapses() throws IOException {
    hold(Duration.ofMinutes(1));
    assertThat(harness.order(REBOOT))
        .isEqualTo(ActionResult.deferred("ana has put the node on hold: new cable"));
    assertThat(harness.run(65).order(REBOOT).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void itLetsGoOfNvmlWithNoCollector() throws IOException {
    harness.host.gpus().setJob(true);
    harness.run(10);
    harness.reachable = false;
    harness.disconnect();
    assertThat(harness.host.gpus().isLibraryOpen()).isTrue();
    hold(Duration.ofHours(1));
    assertThat(harness.run(5).host.gpus().isLibraryOpen()).isFalse();
  }

  @Test
  void aCablePulledUnderItIsNoFlap() throws IOException {
    hold(Duration.ofMinutes(1));
    harness.run(5).host.ports().pullCable(0);
    harness.run(20).host.ports().bringUp(0);
    assertThat(harness.run(120).events()).noneMatch(Event.Flapped.class::isInstance);
  }

  @Test
  void aDamagedOneStillHolds() throws IOException {
    harness.storage.write(LocalHold.FILE, "{\"author\":");
    assertThat(harness.order(REBOOT).detail()).contains("hold.json is damaged");
  }

  @Test
  void theCommandsSetAndEndIt(@TempDir Path root) throws IOException {
    Files.createDirectory(root.resolve("proc"));
    try (DataFolder data = DataFolder.open(root.resolve("data"))) {
      harness.storage = data;
      List<String> here =
          List.of("--here", "--root", root.toString(), "--data", root.resolve("data").toString());
      assertThat(
              execute(
                  new HoldCommand(),
                  Stream.concat(here.stream(), Stream.of("--reason", "new cable"))))
          .isZero();
      assertThat(harness.start().order(REBOOT).detail()).endsWith(": new cable");
      assertThat(execute(new ReleaseCommand(), here.stream())).isZero();
      assertThat(harness.order(REBOOT).status()).isEqualTo(ActionResult.Status.RAN);
    }
  }

  private static int execute(Object command, Stream<String> arguments) {
    return new CommandLine(command).execute(arguments.toArray(String[]::new));
  }
}
