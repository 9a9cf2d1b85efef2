package io.rackmedic.agent.bmc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** A reply or a record of IPMI, whose numbers are unsigned with the low byte first. */
record Bytes(String hex) {
  int length() {
    return hex.length() / 2;
  }

  /** Zero past the end, where IPMI leaves out optional bytes. */
  int at(int index) {
    return index < length() ? HexFormat.fromHexDigits(hex, 2 * index, 2 * index + 2) : 0;
  }

  int word(int index) {
    return at(index) | (at(index + 1) << 8);
  }

  long doubleWord(int index) {
    return word(index) | ((long) word(index + 2) << 16);
  }

  /** As much of that range as there is. */
  Bytes slice(int from, int to) {
    return new Bytes(hex.substring(2 * Math.min(from, length()), 2 * Math.min(to, length())));
  }

  String text() {
    return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }
}
