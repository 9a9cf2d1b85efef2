package io.rackmedic.agent.bmc;

import java.math.BigDecimal;
import java.util.Optional;

/**
 * Turns a sensor's one byte into a number.
 *
 * @param format 0 for unsigned, 1 for ones' complement, 2 for two's complement
 * @param inverse whether the result is one over that, as for a fan whose period is measured
 */
record Scale(Unit unit, int format, double factor, double offset, boolean inverse) {
  /** The units that are exported. */
  enum Unit {
    CELSIUS("degrees C"),
    VOLTS("V"),
    WATTS("W"),
    RPM("RPM"),
    PERCENT("%");

    private final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }

    String show(double value) {
      return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString() + " " + symbol;
    }
  }

  private static final int LINEAR = 0;
  private static final int INVERSE = 7;
  private static final int NO_NUMBER = 3;

  /** From a full sensor record. */
  static Optional<Scale> of(Bytes record) {
    int format = record.at(20) >> 6;
    int curve = record.at(23) & 0x7f;
    if (format == NO_NUMBER || (curve != LINEAR && curve != INVERSE)) {
      return Optional.empty();
    }
    int m = signed(record.at(24) | ((record.at(25) >> 6) << 8), 10);
    int b = signed(record.at(26) | ((record.at(27) >> 6) << 8), 10);
    double size = Math.pow(10, signed(record.at(29) >> 4, 4));
    double offset = b * Math.pow(10, signed(record.at(29) & 0xf, 4));
    return unit(record)
        .map(unit -> new Scale(unit, format, m * size, offset * size, curve == INVERSE));
  }

  private static Optional<Unit> unit(Bytes record) {
    if ((record.at(20) & 1) != 0) {
      return Optional.of(Unit.PERCENT);
    }
    return switch (record.at(21)) {
      case 1 -> Optional.of(Unit.CELSIUS);
      case 4 -> Optional.of(Unit.VOLTS);
      case 6 -> Optional.of(Unit.WATTS);
      case 18 -> Optional.of(Unit.RPM);
      default -> Optional.empty();
    };
  }

  private static int signed(int value, int bits) {
    return value >= 1 << (bits - 1) ? value - (1 << bits) : value;
  }

  double apply(int raw) {
    int reading = format == 0 ? raw : signed(raw, 8) + (format == 1 && raw > 127 ? 1 : 0);
    double linear = factor * reading + offset;
    return Math.round(1000 * (inverse && linear != 0 ? 1 / linear : linear)) / 1000.0;
  }
}
