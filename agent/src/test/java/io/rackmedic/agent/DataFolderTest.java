package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.store.Credential;
import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's data folder is put back, copied, deleted or full. */
class DataFolderTest {
  private static final String GPU = SimulatedGpus.address(0);
  private static final String XID = "NVRM: Xid (PCI:0000:18:00): 119, Timeout";
  private static final String UUID_FILE = "/sys/class/dmi/id/product_uuid";

  private final AgentHarness harness = new AgentHarness(1, 2);
  private final MemoryStorage folder = new MemoryStorage();

  @BeforeEach
  void useFolder() {
    harness.storage = folder;
    harness.host.files().put(UUID_FILE, "first");
  }

  @Test
  void eventsFromAFolderThatIsPutBackAtEachBootAreNeverNumberedAsOldOnes() {
    harness.start();
    MemoryStorage image = folder.copy();
    for (int boot = 0; boot < 5; boot++) {
      long taken = harness.taken;
      harness.received.clear();
      harness.storage = image.copy();
      harness.reachable = false;
      harness.reboot().host.kernel().log(XID);
      harness.run(2).reachable = true;
      harness.run(20).host.kernel().log("NVRM: Xid (PCI:0000:18:00): 48, Double bit");
      assertThat(harness.run(2).all(AgentMessage.Numbered.class))
          .as("one from before it had connected, and one from after")
          .hasSize(2)
          .allMatch(event -> event.sequence() > taken);
    }
  }

  @Test
  void anEventThatIsSentAgainKeepsItsNumber() {
    harness.start().answering = false;
    harness.host.kernel().log(XID);
    harness.run(2).answering = true;
    harness.disconnect();
    harness.run(5).start().run(5);
    assertThat(harness.all(AgentMessage.Numbered.class))
        .filteredOn(event -> event.sequence() < 1000)
        .hasSize(3)
        .allMatch(event -> event.sequence() == 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatWasHealedOrAcceptedStaysOverWithoutTheStateFile(boolean healed) {
    harness.start().host.kernel().log(XID);
    assertThat(harness.run(2).faults()).containsExactly("active gpu-xid 119 " + GPU);
    MemoryStorage snapshot = folder.copy();
    if (healed) {
      harness.order(new Action.ResetGpu(List.of(GPU)));
    } else {
      harness.accept(new Finding.Key("gpu-xid", GPU, 119));
    }
    harness.run(10);
    folder.delete(StateFile.NAME);
    for (MemoryStorage damaged : List.of(folder, snapshot)) {
      harness.storage = damaged;
      harness.received.clear();
      assertThat(harness.start().run(20).everReported()).noneMatch(Finding::isOpenFault);
    }
    harness.host.kernel().log(XID);
    assertThat(harness.run(2).faults()).containsExactly("active gpu-xid 119 " + GPU);
  }

  @Test
  void anOpenFaultOutlastsTheStateFileAndTheKernelsLog() {
    harness.start().host.kernel().log(XID);
    harness.run(2).host.files().put(KernelLog.PATH, "");
    folder.delete(StateFile.NAME);
    assertThat(harness.start().run(5).faults()).containsExactly("active gpu-xid 119 " + GPU);
  }

  /** Enrols the harness's node, and gives its folder to a machine with one adapter fewer. */
  private AgentHarness cloneAs(String name, String machine) throws IOException {
    var owner = new FolderOwner(folder, harness.host.files());
    var credential = new Credential(folder);
    credential.accept(credential.candidate());
    owner.welcomed("gpu01");
    harness.start().run(30);
    var clone = new AgentHarness(1, 1);
    clone.host.files().put(UUID_FILE, machine);
    clone.storage = folder.copy();
    new FolderOwner(clone.storage, clone.host.files()).claim(name, clone.now());
    return clone.start().runUntilDebounced();
  }

  @Test
  void aCopyUnderAnotherNameStartsAfreshAndSaysSo() throws IOException {
    AgentHarness clone = cloneAs("gpu02", "second");
    assertThat(clone.everReported()).isEmpty();
    assertThat(clone.events()).containsExactly(new Event.Copied("gpu01"));
    assertThat(new Credential(clone.storage).accepted()).isEmpty();
  }

  @Test
  void aNewMainboardThatFirstGotAPassingNameIsNotLockedOutOfItsOwn() throws IOException {
    AgentHarness swapped = cloneAs("dhcp-17", "second");
    var passing = new Credential(swapped.storage);
    passing.accept(passing.candidate());
    new FolderOwner(swapped.storage, swapped.host.files()).claim("gpu01", swapped.now());
    assertThat(new Credential(swapped.storage).accepted())
        .isPresent()
        .isEqualTo(new Credential(folder).accepted());
  }

  @Test
  void whatTheCollectorHasTakenIsNotSentAgainAfterACleanStop() {
    harness.start().host.kernel().log(XID);
    assertThat(harness.run(2).events()).isNotEmpty();
    harness.stop();
    assertThat(new Spool(folder, harness.now()).after(0)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu01", "localhost"})
  void anotherMachineKeepsTheCredentialButTakesItsBaselineFromTheCollector(String name)
      throws IOException {
    AgentHarness clone = cloneAs(name, "second");
    assertThat(clone.everReported()).isEmpty();
    assertThat(new Credential(clone.storage).accepted()).isPresent();
  }

  @Test
  void theSameMachineKeepsItsBaselineUnderAnyName() throws IOException {
    assertThat(cloneAs("gpu02", "first").findings())
        .containsExactly("failed hca-missing 0000:2a:00.0");
  }

  @Test
  void aFullDiskShowsBeforeARepairIsNeededAndEndsByItself() {
    var full = new AtomicBoolean();
    harness.storage =
        new Storage() {
          @Override
          public Optional<String> read(String name) {
            return folder.read(name);
          }

          @Override
          public void write(String name, String text) throws IOException {
            if (full.get()) {
              throw new IOException("No space left on device");
            }
            folder.write(name, text);
          }

          @Override
          public void append(String name, String text) throws IOException {
            write(name, read(name).orElse("") + text);
          }

          @Override
          public boolean mayRefuseWrites() {
            return full.get();
          }
        };
    harness.start().run(30);
    full.set(true);
    assertThat(harness.run(20).findings()).containsExactly("degraded cannot-repair data-folder");
    assertThat(harness.report().limitations()).singleElement().asString().contains("No space");
    full.set(false);
    assertThat(harness.run(20).findings()).isEmpty();
    assertThat(harness.report().limitations()).isEmpty();
  }
}
