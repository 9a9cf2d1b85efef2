package io.rackmedic.agent.store;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.MachineId;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Event;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The node and the machine whose past a data folder holds, as of the last time that a collector
 * welcomed it. It keeps a copied folder from lending that past to another machine.
 */
public final class FolderOwner {
  static final String FILE = "owner.json";
  private static final Logger LOG = Logger.getLogger(FolderOwner.class.getName());

  /**
   * What the file holds.
   *
   * @param copiedFrom the node whose credential has been set aside
   */
  private record Owner(String node, @Nullable String machine, @Nullable String copiedFrom) {}

  private final Storage storage;
  private final @Nullable String machine;
  private @Nullable Owner saved;

  public FolderOwner(Storage storage, HostFiles files) {
    this.storage = storage;
    this.machine = MachineId.of(files).map(MachineId::value).orElse(null);
  }

  /** Drops what belongs to another machine. Call it before anything else reads the folder. */
  public void claim(String node, Instant now) {
    try {
      saved = read();
      if (saved == null) {
        return;
      }
      boolean known = machine != null && saved.machine() != null;
      boolean otherName = !node.equals(saved.node());
      if (node.equals(saved.copiedFrom())) {
        // It was no copy, but that node with a new mainboard and a passing name.
        Credential.takeBack(storage);
        save(new Owner(node, machine, null));
      } else if (known && Objects.equals(machine, saved.machine())) {
        return;
      } else if (known && otherName && !node.equals(Hostlist.NO_NAME)) {
        startAfresh(node, saved.node(), now);
      } else if (known || otherName) {
        // The collector gives it back, if this is that node with a new mainboard.
        StateFile.forgetBaseline(storage);
      }
    } catch (IOException e) {
      throw new BadInputException("Cannot use the data folder: " + Texts.reason(e) + ".", e);
    }
  }

  private @Nullable Owner read() throws IOException {
    try {
      Optional<String> text = storage.read(FILE);
      return text.isEmpty() ? null : Json.read(text.get(), Owner.class);
    } catch (MalformedException e) {
      // It is written again at the next welcome.
      return null;
    }
  }

  private void startAfresh(String node, String original, Instant now) throws IOException {
    LOG.warning(
        "The data folder is a copy of that of " + original + ", so " + node + " starts afresh.");
    Credential.setAside(storage);
    StateFile.discard(storage);
    storage.write(Spool.FILE, "");
    new Spool(storage, now).append(List.of(new Event.Copied(original)), now);
    save(new Owner(node, machine, original));
  }

  /** A collector has accepted the folder's credential under this name. */
  public void welcomed(String node) {
    try {
      save(new Owner(node, machine, saved == null ? null : saved.copiedFrom()));
    } catch (IOException e) {
      LOG.warning("Cannot write " + FILE + ": " + Texts.reason(e));
    }
  }

  private void save(Owner owner) throws IOException {
    if (!owner.equals(saved)) {
      storage.write(FILE, Json.write(owner) + "\n");
      saved = owner;
    }
  }
}
