package io.rackmedic.agent.cable;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.text.Texts;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is printed on a cable or a transceiver. */
public record Cable(@Nullable String vendor, @Nullable String part, String serial) {
  private static final int MAX_LENGTH = 40;

  /** Empty if there is no serial number, as in an empty cage. */
  static Optional<Cable> of(
      @Nullable String vendor, @Nullable String part, @Nullable String serial) {
    return field(serial)
        .map(number -> new Cable(field(vendor).orElse(null), field(part).orElse(null), number));
  }

  private static Optional<String> field(@Nullable String text) {
    return Optional.ofNullable(text)
        .map(each -> Texts.clip(Texts.printable(each.strip()), MAX_LENGTH))
        .filter(each -> !each.equals("N/A") && each.matches(".*\\p{Alnum}.*"));
  }

  /** As in {@code NVIDIA MMA4Z00-NS400, serial number MT2314FT01234}. */
  public String describe() {
    String model = Stream.of(vendor, part).filter(Objects::nonNull).collect(joining(" "));
    return (model.isEmpty() ? "" : model + ", ") + "serial number " + serial;
  }
}
