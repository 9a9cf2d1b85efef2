package io.rackmedic.agent.rdma;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code rate} file, such as {@code 400 Gb/sec (4X NDR)}. */
public record PortRate(double gbps, int lanes) {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,5}(?:\\.\\d)?) Gb/sec \\((\\d{1,2})X.*");

  static Optional<PortRate> parse(String text) {
    Matcher form = FORM.matcher(text);
    return form.matches()
        ? Optional.of(
            new PortRate(Double.parseDouble(form.group(1)), Integer.parseInt(form.group(2))))
        : Optional.empty();
  }

  /** With no needless fraction: 400, but 2.5. */
  public BigDecimal decimal() {
    return gbps == Math.rint(gbps) ? BigDecimal.valueOf((long) gbps) : BigDecimal.valueOf(gbps);
  }

  @Override
  public String toString() {
    return decimal() + " Gb/s (" + lanes + "X)";
  }
}
