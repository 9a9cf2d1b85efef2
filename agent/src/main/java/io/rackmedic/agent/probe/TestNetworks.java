package io.rackmedic.agent.probe;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.text.BadInputException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The networks in which this node may call a test's other end, whatever the collector says.
 *
 * @param networks none for no limit
 */
public record TestNetworks(List<TestNetworks.Network> networks) {
  public static final TestNetworks ANY = new TestNetworks(List.of());

  /** As in {@code 10.1.0.0/16}. */
  public record Network(InetAddress address, int bits) {
    public static Network parse(String text) {
      Matcher form = Pattern.compile("([^/]+)/(\\d{1,3})").matcher(text.strip());
      return Optional.of(form)
          .filter(Matcher::matches)
          .flatMap(_ -> literal(form.group(1)))
          .map(address -> new Network(address, Integer.parseInt(form.group(2))))
          .filter(network -> network.bits <= 8 * network.address.getAddress().length)
          .orElseThrow(
              () -> new BadInputException("'" + text + "' is not a network such as 10.1.0.0/16."));
    }

    boolean contains(InetAddress other) {
      byte[] own = address.getAddress();
      return own.length == other.getAddress().length
          && new BigInteger(1, own).xor(new BigInteger(1, other.getAddress())).bitLength()
              <= 8 * own.length - bits;
    }
  }

  private static Optional<InetAddress> literal(String text) {
    try {
      return LinkEnd.isAddress(text) ? Optional.of(InetAddress.ofLiteral(text)) : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** A node's own ports meet on the loopback. To C a leading zero means octal, and to Java not. */
  public Optional<String> whyForbidden(Action action) {
    Stream<String> called =
        switch (action) {
          case Action.TestLink test ->
              test.ends().stream().flatMap(end -> Stream.ofNullable(end.server()));
          case Action.TestNccl test -> Stream.ofNullable(test.group()).map(NcclGroup::root);
          default -> Stream.empty();
        };
    return called
        .filter(server ->
            !networks.isEmpty()
                && literal(server)
                    .filter(address ->
                        (server.contains(":") || address.getHostAddress().equals(server))
                            && (address.isLoopbackAddress()
                                || networks.stream()
                                    .anyMatch(network -> network.contains(address))))
                    .isEmpty())
        .findFirst()
        .map(server -> "the other end, " + server + ", is outside the node's 'testNetworks'");
  }
}
