package io.rackmedic.collector.access;

import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every token's hash and role. Any thread may look one up; only the fleet's changes them. */
public final class Tokens {
  private static final String FIRST_NAME = "initial";

  private record Identity(Role role, String name) {}

  private final Journal journal;
  private final Clock clock;
  private final String authorityPin;
  private final Map<String, StoredToken> byHash = new ConcurrentHashMap<>();
  private final Map<Identity, StoredToken> byIdentity = new ConcurrentHashMap<>();

  public Tokens(Journal journal, Clock clock, String authorityPin) {
    this.journal = journal;
    this.clock = clock;
    this.authorityPin = authorityPin;
    journal.tokens().forEach(this::index);
  }

  /** The secret of an {@code Authorization} header. */
  public static String bearer(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, "Bearer ", 0, 7)
        ? header.substring(7).strip()
        : "";
  }

  /** The look-up is by hash, so its timing tells nothing about any secret. */
  public Optional<StoredToken> identify(String secret) {
    return Optional.ofNullable(byHash.get(Secrets.hash(secret)));
  }

  public Optional<StoredToken> find(Role role, String name) {
    return Optional.ofNullable(byIdentity.get(new Identity(role, name)));
  }

  public int size() {
    return byHash.size();
  }

  /** All but the nodes' own. */
  public List<TokenView> list() {
    return byHash.values().stream()
        .filter(token -> token.role() != Role.NODE)
        .sorted(Comparator.comparing(StoredToken::role).thenComparing(StoredToken::name))
        .map(token -> view(token, null))
        .toList();
  }

  /**
   * Writes {@code join.token} and {@code admin.token} at the first start.
   *
   * @param resetAdmin whether to replace a lost {@code admin.token}
   */
  public void writeFirstTokens(Storage storage, boolean resetAdmin) throws IOException {
    // The last admin token cannot be revoked, so having none means that no start got this far.
    boolean first = count(Role.ADMIN) == 0;
    for (Role role :
        first
            ? List.of(Role.JOIN, Role.ADMIN)
            : resetAdmin ? List.of(Role.ADMIN) : List.<Role>of()) {
      String secret = Secrets.generate();
      storage.write(role.word() + ".token", text(role, secret) + "\n");
      bind(role, FIRST_NAME, secret);
    }
  }

  public TokenView create(Role role, String name) {
    if (role == Role.NODE) {
      throw new BadInputException("A node gets its credential by joining. Create a join token.");
    }
    if (!Hostlist.isName(name)) {
      throw new BadInputException("A token's name may hold letters, digits, '.', '_' and '-'.");
    }
    if (find(role, name).isPresent()) {
      throw new BadInputException(
          "There is already a token called '" + name + "' with the role " + role.word() + ".");
    }
    String secret = Secrets.generate();
    return view(bind(role, name, secret), text(role, secret));
  }

  public TokenView revoke(Role role, String name) {
    StoredToken token =
        find(role, name)
            .orElseThrow(() ->
                new BadInputException("No " + role.word() + " token is called '" + name + "'."));
    if (role == Role.ADMIN && count(Role.ADMIN) == 1) {
      throw new BadInputException("That is the last admin token. Create another first.");
    }
    journal.delete(token);
    byHash.remove(token.hash());
    byIdentity.remove(new Identity(role, name));
    return view(token, null);
  }

  StoredToken bind(Role role, String name, String secret) {
    var token = new StoredToken(role, name, Secrets.hash(secret), clock.now());
    journal.save(token);
    index(token);
    return token;
  }

  private void index(StoredToken token) {
    StoredToken replaced = byIdentity.put(new Identity(token.role(), token.name()), token);
    if (replaced != null) {
      byHash.remove(replaced.hash());
    }
    byHash.put(token.hash(), token);
  }

  private long count(Role role) {
    return byHash.values().stream().filter(token -> token.role() == role).count();
  }

  private String text(Role role, String secret) {
    return role.enrols() ? new JoinToken(secret, authorityPin).text() : secret;
  }

  private static TokenView view(StoredToken token, @Nullable String secret) {
    return new TokenView(token.name(), token.role(), token.createdAt(), secret);
  }
}
