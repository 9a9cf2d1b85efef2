package io.rackmedic.collector.bmc;

import io.rackmedic.core.text.Address;
import java.nio.file.Path;

/**
 * Where a node's BMC is, and who may use it. It holds no password.
 *
 * @param host a name, or an address without brackets
 */
public record BmcLogin(String host, int port, String user, Path passwordFile, Protocol protocol) {
  /** How it is spoken to. */
  public sealed interface Protocol {}

  /** IPMI 2.0 over the network. */
  public record Lanplus(int cipherSuite) implements Protocol {}

  /**
   * Redfish.
   *
   * @param pinned whether the file has the BMC's own certificate, and not its authority's
   */
  public record Https(Path certificates, boolean pinned) implements Protocol {}

  public String address() {
    return new Address(host, port).toString();
  }

  /** Reads the files anew, so they can be replaced while the collector runs. It sends nothing. */
  public Bmc open() {
    return switch (protocol) {
      case Lanplus(int cipherSuite) -> new Ipmi(this, cipherSuite, Password.read(passwordFile));
      case Https https ->
          new Redfish(new RedfishHttp(this, BmcTrust.of(https), Password.read(passwordFile)));
    };
  }
}
