package io.rackmedic.collector.topology;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cabling, as far as the site has given it.
 *
 * @param cables the far end of each, by the adapter's GUID and the port's number
 * @param leaves the switch in Slurm's {@code topology.conf} that each node is under
 */
public record Topology(Map<String, FarEnd> cables, Map<String, Leaf> leaves) {
  /** A switch, or else a block. Its title is as in {@code switch leaf07}. */
  public record Leaf(String title, boolean isSwitch) {}

  public static final Topology UNKNOWN = new Topology(Map.of(), Map.of());

  private static final Pattern ADAPTER =
      Pattern.compile("(?:Ca|Hca)\\s+\\d+\\s+\"H-(\\p{XDigit}{1,16})\"");
  private static final Pattern CABLE =
      Pattern.compile(
          "\\[(\\d{1,3})][^\"]*\"S-(\\p{XDigit}{1,16})\"\\[(\\d{1,3})][^\"]*(?:\"([^\"]*)\")?");
  private static final Pattern SLURM_KEY =
      Pattern.compile("(?i)\\b(SwitchName|BlockName|Nodes)\\s*=\\s*(\"[^\"]*\"|\\S+)");

  /**
   * A switch's port. Many switches have the same name from the factory, so the GUID is part of it.
   */
  public record FarEnd(String switchName, int port) {}

  public Optional<FarEnd> farEnd(Port port) {
    return Optional.ofNullable(port.guid()).map(guid -> cables.get(key(guid, port.port())));
  }

  private static String key(String guid, int port) {
    return guid.toLowerCase(Locale.ROOT).replace(":", "").replaceFirst("^0+", "") + "/" + port;
  }

  /** Reads the output of {@code ibnetdiscover}. */
  public static Map<String, FarEnd> cablesOf(String text) {
    var cables = new HashMap<String, FarEnd>();
    String adapter = null;
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher heading = ADAPTER.matcher(line);
      Matcher cable = CABLE.matcher(line);
      if (heading.lookingAt()) {
        adapter = heading.group(1);
      } else if (line.matches("(Switch|Rt)\\s.*")) {
        adapter = null;
      } else if (adapter != null && cable.lookingAt()) {
        String name =
            (Texts.clip(requireNonNullElse(cable.group(4), ""), 64)
                    + " (0x"
                    + cable.group(2).replaceFirst("^0+(?=.)", "")
                    + ")")
                .strip();
        cables.put(
            key(adapter, Integer.parseInt(cable.group(1))),
            new FarEnd(name, Integer.parseInt(cable.group(3))));
      }
    }
    if (cables.isEmpty()) {
      throw new BadInputException(
          "it shows no adapter that is cabled to a switch. Save the output of 'ibnetdiscover', with"
              + " no options.");
    }
    return Map.copyOf(cables);
  }

  /** Reads Slurm's {@code topology.conf}, of switches or of blocks. */
  public static Map<String, Leaf> leavesOf(String text) {
    var leaves = new HashMap<String, Leaf>();
    // A line that is continued after a comma is in the middle of a hostlist.
    String joined =
        text.replaceAll("#.*", "")
            .replaceAll(",\\h*\\\\\\h*\\R\\h*", ",")
            .replaceAll("\\\\\\s*\\R", " ");
    for (String line : joined.lines().toList()) {
      var keys = new HashMap<String, String>();
      SLURM_KEY
          .matcher(line)
          .results()
          .forEach(key ->
              keys.put(key.group(1).toLowerCase(Locale.ROOT), key.group(2).replace("\"", "")));
      String hostlist = keys.get("nodes");
      if (hostlist != null) {
        Leaf name = groupOf(keys);
        try {
          Hostlist.expand(hostlist).forEach(node -> leaves.put(node, name));
        } catch (BadInputException e) {
          throw new BadInputException(name.title() + ": " + e.getMessage(), e);
        }
      }
    }
    if (leaves.isEmpty()) {
      throw new BadInputException("it has no line with 'Nodes='.");
    }
    return Map.copyOf(leaves);
  }

  public @Nullable String titleOfLeaf(String node) {
    return Optional.ofNullable(leaves.get(node)).map(Leaf::title).orElse(null);
  }

  private static Leaf groupOf(Map<String, String> keys) {
    if (!keys.containsKey("switchname") && !keys.containsKey("blockname")) {
      throw new BadInputException(
          "a line with 'Nodes=' needs 'SwitchName=' or 'BlockName='. Is it topology.conf?");
    }
    return keys.containsKey("switchname")
        ? new Leaf("switch " + keys.get("switchname"), true)
        : new Leaf("block " + keys.get("blockname"), false);
  }
}
