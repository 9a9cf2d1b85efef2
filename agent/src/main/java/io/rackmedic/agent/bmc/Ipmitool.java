package io.rackmedic.agent.bmc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.Query;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Sends IPMI requests through ipmitool, many to a run. Its own listings show a sensor's state only
 * as English text, so the requests are raw. None of them changes anything.
 */
final class Ipmitool {
  static final String PROGRAM = "ipmitool";
  static final String SDR_INFO = "0x0a 0x20";
  static final String SEL_INFO = "0x0a 0x40";
  static final String SEL_TIME = "0x0a 0x48";

  private static final Duration DEADLINE = Duration.ofMinutes(1);
  private static final Duration DUMP_DEADLINE = Duration.ofMinutes(3);

  /** An echoed number, and the bytes beneath it. A request that was refused has none. */
  private static final Pattern REPLY =
      Pattern.compile("reply (\\d{1,4})\\s((?:\\s++\\p{XDigit}{2}\\b){1,255}+)");

  private final HostControl control;
  private final BooleanSupplier mustStop;

  Ipmitool(HostControl control, BooleanSupplier mustStop) {
    this.control = control;
    this.mustStop = mustStop;
  }

  static String sensorReading(int number) {
    return "0x04 0x2d " + number;
  }

  static String selEntry(int id) {
    return "0x0a 0x43 0 0 " + (id & 0xff) + " " + (id >> 8) + " 0 0xff";
  }

  /** The replies, by request. Fails if ipmitool did not get as far as sending them. */
  Map<String, Bytes> send(int lun, List<String> requests) throws IOException {
    String script =
        IntStream.range(0, requests.size())
            .mapToObj(index -> "echo reply " + index + "\nraw " + requests.get(index) + "\n")
            .collect(joining());
    Query.Answer answer = run(List.of("-l", Integer.toString(lun), "exec"), DEADLINE, script);
    var replies = new HashMap<String, Bytes>();
    for (Matcher reply = REPLY.matcher(answer.output()); reply.find(); ) {
      int index = Integer.parseInt(reply.group(1));
      if (index < requests.size()) {
        replies.put(requests.get(index), new Bytes(reply.group(2).replaceAll("\\s", "")));
      }
    }
    if (!answer.output().contains("reply 0")) {
      throw new IOException(answer.complaint());
    }
    return replies;
  }

  /** All sensor data records, one after another. A real BMC takes many seconds over this. */
  Bytes dumpSdr() throws IOException {
    Query.Answer answer = run(List.of("sdr", "dump"), DUMP_DEADLINE, "");
    if (!answer.succeeded()) {
      throw new IOException(answer.complaint());
    }
    return new Bytes(HexFormat.of().formatHex(answer.file().getBytes(ISO_8859_1)));
  }

  private Query.Answer run(List<String> arguments, Duration deadline, String file) {
    return mustStop.getAsBoolean()
        ? Query.Answer.none("stopped before it answered")
        : control.query(new Query(PROGRAM, arguments, deadline, file), mustStop);
  }
}
