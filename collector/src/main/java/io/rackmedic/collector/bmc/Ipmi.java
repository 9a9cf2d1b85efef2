package io.rackmedic.collector.bmc;

import io.rackmedic.collector.program.ProgramOutput;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Power through ipmitool. Raw commands are used where they exist, since their answers are bytes.
 */
record Ipmi(BmcLogin login, int cipherSuite, Password password) implements Bmc {
  private static final String PROGRAM = "ipmitool";
  private static final String CHASSIS = "chassis";
  private static final Duration DEADLINE = Duration.ofSeconds(30);
  private static final int MAX_OUTPUT_BYTES = 1 << 16;
  private static final Pattern SERIAL = Pattern.compile("(?m)^ *Product Serial *: (.*)$");

  @Override
  public String address() {
    return login.address();
  }

  @Override
  public List<ManagedSystem> systems() throws IOException {
    Power power = chassisPower();
    String systemGuid = runIfSupported("raw", "0x06", "0x37");
    Matcher serial = SERIAL.matcher(runIfSupported("fru", "print", "0"));
    return List.of(
        new ManagedSystem(
            CHASSIS,
            systemGuid.replaceAll("\\s", ""),
            serial.find() ? serial.group(1).strip() : "",
            power,
            CHASSIS));
  }

  @Override
  public Power power(ManagedSystem system) throws IOException {
    return chassisPower();
  }

  /** The lowest bit of the answer to Get Chassis Status. */
  private Power chassisPower() throws IOException {
    List<String> bytes = Texts.words(run("raw", "0x00", "0x01"));
    if (bytes.isEmpty() || !bytes.getFirst().matches("[0-9a-f]{2}")) {
      throw new IOException(PROGRAM + " gave no chassis status");
    }
    return (Integer.parseInt(bytes.getFirst(), 16) & 1) == 1 ? Power.ON : Power.OFF;
  }

  @Override
  public void switchPower(ManagedSystem system, boolean on) throws IOException {
    var _ = run(CHASSIS, "power", on ? "on" : "off");
  }

  /** A BMC need have neither a GUID nor an inventory. */
  private String runIfSupported(String... command) {
    try {
      return run(command);
    } catch (IOException e) {
      return "";
    }
  }

  private String run(String... command) throws IOException {
    var arguments = new ArrayList<>(List.of(PROGRAM, "-I", "lanplus", "-E", "-L", "OPERATOR"));
    arguments.addAll(List.of("-H", login.host(), "-p", Integer.toString(login.port())));
    arguments.addAll(List.of("-U", login.user(), "-C", Integer.toString(cipherSuite)));
    arguments.addAll(List.of(command));
    var builder = new ProcessBuilder(arguments);
    builder.environment().clear();
    // Anyone can read a process's arguments, but only its own user can read its environment.
    builder.environment().put("IPMI_PASSWORD", password.reveal());
    Process process = start(builder);
    try {
      return ProgramOutput.of(PROGRAM, process, DEADLINE, MAX_OUTPUT_BYTES);
    } catch (IOException e) {
      throw new IOException(password.maskIn(Texts.reason(e), login.user()), null);
    }
  }

  private static Process start(ProcessBuilder builder) throws IOException {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run ipmitool from the collector's PATH (%s). Install it there"
              .formatted(Texts.reason(e).strip()),
          null);
    }
  }
}
