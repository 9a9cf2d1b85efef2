package io.rackmedic.agent.link;

import io.rackmedic.agent.store.FolderOwner;
import io.rackmedic.core.text.BadInputException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The name under which the agent connects. A host name may come late in a boot, so it is read again
 * until a collector has welcomed the node. It belongs to the agent's loop.
 */
public final class NodeName {
  private final Supplier<Optional<String>> source;
  private final FolderOwner folder;
  private String name;
  private boolean settled;

  /** Claims the data folder for that name. */
  public NodeName(Supplier<Optional<String>> source, FolderOwner folder, Instant now) {
    this.source = source;
    this.folder = folder;
    name =
        source
            .get()
            .orElseThrow(() ->
                new BadInputException(
                    "The host name is not a valid node name. Give one with --node."));
    folder.claim(name, now);
  }

  String current() {
    name = settled ? name : source.get().orElse(name);
    return name;
  }

  void welcomed(String as) {
    name = as;
    settled = true;
    folder.welcomed(as);
  }
}
