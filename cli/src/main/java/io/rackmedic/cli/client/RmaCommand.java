package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.cli.output.RmaText;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.runtime.process.DataFolder;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic rma}. */
@Command(
    name = "rma",
    description =
        "Write the bundle that a vendor needs to replace a part, or record the vendor's ticket."
            + " With no node, list the nodes that wait for parts.")
public final class RmaCommand extends ClientCommand {
  private record Written(String file, Rma rma) {}

  @Parameters(index = "0", arity = "0..1", paramLabel = "NODE", description = "One node.")
  @Nullable String node;

  @Parameters(
      index = "1..*",
      arity = "0..*",
      paramLabel = "DEVICE",
      description =
          "A GPU's PCI address, index or serial number, or a port. Default: the devices that are at"
              + " fault.")
  List<String> devices = new ArrayList<>();

  @Option(
      names = "--ticket",
      paramLabel = "NUMBER",
      description =
          "Record this ticket, in place of writing a bundle. The node stays out of service, and"
              + " pages nobody, until 'rackmedic return'.")
  @Nullable String ticket;

  @Option(
      names = "--bundle",
      paramLabel = "FILE",
      description = "The archive to write. It must not exist yet. Default: NODE-rma-TIME.zip")
  @Nullable Path file;

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() {
    if (node == null) {
      return list();
    }
    if (ticket != null && file != null) {
      throw new BadInputException("Give --ticket or --bundle, not both.");
    }
    String name = Hostlist.requireName(node);
    return ticket == null
        ? write(name)
        : change("tickets", new Requests.NewTicket(name, ticket, devices, state.id));
  }

  private int list() {
    if (ticket != null || file != null) {
      throw new BadInputException("Name the node.");
    }
    Rma.Page page = api.get("rmas", Rma.Page.class);
    output.print(
        page, terminal -> new RmaText(terminal).waiting(page.waiting(), Clock.SYSTEM.now()));
    return 0;
  }

  private int write(String name) {
    String query =
        devices.stream().map(device -> ApiClient.parameter("device", device)).collect(joining());
    Rma.Bundle bundle = api.get("nodes/" + name + "/rma/bundle?" + query, Rma.Bundle.class);
    String time =
        DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
            .format(bundle.rma().at().atZone(ZoneOffset.UTC));
    Path target = requireNonNullElse(file, Path.of(name + "-rma-" + time + ".zip"));
    DataFolder.writeNewPrivate(target, Base64.getDecoder().decode(bundle.zip()));
    output.print(
        new Written(target.toString(), bundle.rma()),
        terminal -> {
          new RmaText(terminal).summary(bundle.rma());
          terminal.line("");
          terminal.line(
              "Wrote " + target + ". Host names, serial numbers and logs in it are not masked.");
          if (bundle.rma().ticket() == null) {
            terminal.line(
                "Once the vendor gives you a ticket, run 'rackmedic rma "
                    + name
                    + " --ticket NUMBER'.");
          }
        });
    return 0;
  }
}
