package io.rackmedic.collector.bmc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Power through Redfish. Many BMCs lack {@code PowerCycle}, so only off and on are used. */
record Redfish(RedfishHttp http) implements Bmc {
  private static final String SYSTEMS = "/redfish/v1/Systems";
  private static final String OFF = "ForceOff";
  private static final String ON = "On";
  private static final int MAX_SYSTEMS = 32;

  @Override
  public String address() {
    return http.address();
  }

  /** A GPU board that is listed as a system of its own may be what has failed. */
  @Override
  public List<ManagedSystem> systems() throws IOException {
    var systems = new ArrayList<ManagedSystem>();
    IOException unread = null;
    JsonNode members = http.get(SYSTEMS).path("Members");
    for (int index = 0; index < Math.min(members.size(), MAX_SYSTEMS); index++) {
      String link = members.path(index).path("@odata.id").asText("");
      try {
        systems.add(describe(link, http.get(link)));
      } catch (IOException e) {
        unread = e;
      }
    }
    if (systems.isEmpty()) {
      throw requireNonNullElse(unread, new IOException("it lists no system"));
    }
    return systems;
  }

  private ManagedSystem describe(String link, JsonNode system) throws IOException {
    JsonNode reset = resetOf(system);
    List<String> types =
        reset
            .path("ResetType@Redfish.AllowableValues")
            .valueStream()
            .map(JsonNode::asText)
            .toList();
    // A BMC need not list the types here.
    String target = reset.path("target").asText("");
    boolean switchable =
        http.resolve(target).isPresent()
            && (types.isEmpty() || types.containsAll(List.of(OFF, ON)));
    return new ManagedSystem(
        link,
        system.path("UUID").asText(""),
        system.path("SerialNumber").asText(""),
        powerOf(system),
        switchable ? target : null);
  }

  private static JsonNode resetOf(JsonNode system) {
    return system.path("Actions").path("#ComputerSystem.Reset");
  }

  private static Power powerOf(JsonNode system) {
    return switch (system.path("PowerState").asText("")) {
      case "On" -> Power.ON;
      case "Off" -> Power.OFF;
      default -> Power.CHANGING;
    };
  }

  @Override
  public Power power(ManagedSystem system) throws IOException {
    return powerOf(http.get(system.id()));
  }

  @Override
  public void switchPower(ManagedSystem system, boolean on) throws IOException {
    http.post(requireNonNull(system.control()), Map.of("ResetType", on ? ON : OFF));
  }
}
