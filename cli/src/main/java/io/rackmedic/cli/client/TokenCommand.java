package io.rackmedic.cli.client;

import io.rackmedic.cli.output.CompletionCandidates;
import io.rackmedic.cli.output.FleetText;
import io.rackmedic.cli.output.Terminal.Span;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import java.util.ArrayList;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic token}. */
@Command(
    name = "token",
    description = "Create, list and revoke tokens.",
    subcommands = {
      TokenCommand.Create.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class
    })
public final class TokenCommand implements Subcommand {
  @Override
  public Integer call() {
    throw new BadInputException("Give a subcommand: token create, token list or token revoke.");
  }

  static final class Roles extends CompletionCandidates {
    Roles() {
      super(Stream.of(Role.values()));
    }
  }

  @Command(name = "create", description = "Create a token and print it. It cannot be shown again.")
  static final class Create extends ClientCommand {
    @Parameters(
        index = "0",
        paramLabel = "ROLE",
        completionCandidates = Roles.class,
        description = "admin, viewer, alerts, join or node-join.")
    String role;

    @Parameters(
        index = "1",
        paramLabel = "NAME",
        description = "Who or what it is for. For node-join, a node or a hostlist.")
    String name;

    @Override
    public Integer call() {
      Role wanted = Word.parse(Role.class, role);
      if (wanted != Role.NODE_JOIN || Hostlist.isName(name)) {
        TokenView created = create(wanted, name);
        output.print(created, terminal -> terminal.line(String.valueOf(created.token())));
        return 0;
      }
      var created = new ArrayList<TokenView>();
      try {
        Hostlist.expandSome(name).forEach(node -> created.add(create(wanted, node)));
      } finally {
        // Also when a later one is refused, since they cannot be shown again.
        output.print(
            new TokenView.Page(created, null),
            terminal ->
                created.forEach(token -> terminal.line(token.name() + " " + token.token())));
      }
      return 0;
    }

    private TokenView create(Role wanted, String holder) {
      return api.call("POST", "tokens", new Requests.NewToken(holder, wanted), TokenView.class);
    }
  }

  @Command(
      name = "list",
      description = "List all tokens, except the credentials of enrolled nodes.")
  static final class ListAll extends ClientCommand {
    @Override
    public Integer call() {
      TokenView.Page page = api.get("tokens", TokenView.Page.class);
      output.print(
          page,
          terminal ->
              terminal.table(
                  "ROLE NAME CREATED",
                  page.tokens().stream()
                      .map(token ->
                          Span.row(
                              token.role().word(), token.name(), FleetText.time(token.createdAt())))
                      .toList()));
      return 0;
    }
  }

  @Command(
      name = "revoke",
      description =
          "Revoke a token. After reinstalling a node, revoke its 'node' token so that it can join"
              + " again under its old name.")
  static final class Revoke extends ClientCommand {
    @Parameters(
        index = "0",
        paramLabel = "ROLE",
        completionCandidates = Roles.class,
        description = "admin, viewer, alerts, join, node-join or node.")
    String role;

    @Parameters(
        index = "1",
        paramLabel = "NAME",
        description = "A name, or a hostlist such as gpu[01-16].")
    String name;

    @Override
    public Integer call() {
      var revoked = new ArrayList<TokenView>();
      try {
        for (String each : Hostlist.expandSome(name)) {
          revoked.add(
              api.call(
                  "DELETE",
                  "tokens/" + Word.parse(Role.class, role).word() + "/" + each,
                  null,
                  TokenView.class));
        }
      } finally {
        // Also when a later one is refused, so that it is known how far it got.
        if (!revoked.isEmpty()) {
          output.print(
              Hostlist.isName(name) ? revoked.getFirst() : new TokenView.Page(revoked, null),
              terminal ->
                  revoked.forEach(token ->
                      terminal.line(
                          "Revoked the " + token.role().word() + " token " + token.name() + ".")));
        }
      }
      return 0;
    }
  }
}
