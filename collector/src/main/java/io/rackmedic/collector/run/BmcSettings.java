package io.rackmedic.collector.run;

import io.rackmedic.collector.bmc.BmcLogin;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.runtime.settings.Setting;
import io.rackmedic.runtime.settings.Settings;
import io.rackmedic.runtime.settings.Value;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The collector's setting for the nodes' BMCs. docs/power.md describes it. It opens no file. */
final class BmcSettings {
  static final Setting<Map<String, BmcLogin>> BMCS = new Setting<>("bmcs", BmcSettings::byNode);

  private static final String NODE = "{node}";
  private static final List<String> COMMON_KEYS =
      List.of("nodes", "protocol", "address", "port", "user", "passwordFile");
  private static final Pattern HOST_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9.-]{0,252}");
  private static final Pattern IPV6 = Pattern.compile("[0-9A-Fa-f]*(:[0-9A-Fa-f]*){2,7}");

  /** The others lack encryption, or even a password. */
  private static final List<String> CIPHER_SUITES = List.of("3", "8", "12", "17");

  private enum Protocol implements Word {
    IPMI,
    REDFISH
  }

  private BmcSettings() {}

  /** Reads every file that is named, so that a mistake shows now and not when a node has died. */
  static Map<String, BmcLogin> checked(Settings settings) {
    Map<String, BmcLogin> all = settings.get(BMCS, Map.of());
    var seen = new HashSet<List<Object>>();
    for (BmcLogin login : all.values()) {
      if (seen.add(List.of(login.passwordFile(), login.protocol()))) {
        var _ = login.open();
      }
    }
    return all;
  }

  /** The nodes are named, so that no agent can choose an address by choosing its name. */
  private static Map<String, BmcLogin> byNode(Value entries) {
    var all = new TreeMap<String, BmcLogin>();
    for (Value entry : entries.list()) {
      Protocol protocol = entry.required("protocol").word(Protocol.class);
      Stream<String> own =
          protocol == Protocol.IPMI
              ? Stream.of("cipherSuite")
              : Stream.of("caFile", "certificateFile");
      Map<String, Value> keys = entry.mapping(Stream.concat(COMMON_KEYS.stream(), own).toList());
      List<String> nodes = inOrder(entry.required("nodes"));
      List<String> hosts = hosts(entry.required("address"), nodes);
      int usualPort = protocol == Protocol.IPMI ? 623 : 443;
      int port = keys.containsKey("port") ? entry.required("port").number(1, 65_535) : usualPort;
      String user = entry.required("user").as(BmcSettings::user);
      for (int index = 0; index < nodes.size(); index++) {
        String node = nodes.get(index);
        var login =
            new BmcLogin(
                hosts.get(index),
                port,
                user,
                file(entry.required("passwordFile"), node),
                protocol == Protocol.IPMI
                    ? lanplus(keys.get("cipherSuite"))
                    : https(entry, keys, node));
        if (all.put(node, login) != null) {
          throw entry.required("nodes").mistake(node + " has a BMC in an earlier entry.");
        }
      }
    }
    return Collections.unmodifiableMap(all);
  }

  private static List<String> inOrder(Value hostlists) {
    return hostlists.list().stream().flatMap(item -> item.as(Hostlist::expand).stream()).toList();
  }

  /** A mistake does not repeat the text, which may be a URL with a password in it. */
  private static List<String> hosts(Value address, List<String> nodes) {
    String text = address.text().strip();
    String form = "give a host with no scheme, user or port, as in \"{node}-bmc\" or 10.1.0.7.";
    if (IPV6.matcher(text).matches() && nodes.size() == 1) {
      return List.of(text);
    }
    if (!text.replace(NODE, "").matches("[A-Za-z0-9.,\\[\\] -]*")) {
      throw address.mistake(form);
    }
    List<String> hosts =
        text.contains(NODE)
            ? nodes.stream().map(node -> text.replace(NODE, node)).toList()
            : List.copyOf(address.as(Hostlist::expand));
    if (!hosts.stream().allMatch(HOST_NAME.asMatchPredicate())) {
      throw address.mistake(form);
    }
    if (hosts.size() != nodes.size()) {
      throw address.mistake(
          "it names %s for %s. Use {node} in it, or a hostlist of the same length."
              .formatted(Texts.count(hosts.size(), "host"), Texts.count(nodes.size(), "node")));
    }
    return hosts;
  }

  private static String user(String text) {
    if (!text.matches("\\w[\\w.@\\\\-]{0,63}")) {
      throw new BadInputException("use up to 64 letters, digits, '.', '_', '@' and '-'.");
    }
    return text;
  }

  private static Path file(Value path, String node) {
    return Path.of(path.neighbour().toString().replace(NODE, node));
  }

  private static BmcLogin.Protocol lanplus(@Nullable Value suite) {
    if (suite != null && !CIPHER_SUITES.contains(suite.text())) {
      throw suite.mistake("use 17, or 3 for an older BMC. Only 3, 8, 12 and 17 are accepted.");
    }
    return new BmcLogin.Lanplus(suite == null ? 17 : Integer.parseInt(suite.text()));
  }

  private static BmcLogin.Protocol https(Value entry, Map<String, Value> keys, String node) {
    boolean pinned = keys.containsKey("certificateFile");
    if (pinned == keys.containsKey("caFile")) {
      throw entry.mistake(
          "Redfish needs either 'caFile', with your authority, or 'certificateFile', with the BMC's"
              + " own certificate.");
    }
    return new BmcLogin.Https(
        file(entry.required(pinned ? "certificateFile" : "caFile"), node), pinned);
  }
}
