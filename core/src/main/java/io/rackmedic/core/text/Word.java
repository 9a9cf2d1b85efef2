package io.rackmedic.core.text;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** An enum constant as users see it: {@code NVIDIA_UVM} is written {@code nvidia-uvm}. */
public interface Word {
  String name();

  @JsonValue
  default String word() {
    return Words.of(name());
  }

  static <E extends Enum<E> & Word> Optional<E> find(Class<E> type, String word) {
    return Stream.of(type.getEnumConstants()).filter(each -> each.word().equals(word)).findFirst();
  }

  /** Reads a word that a person typed. */
  static <E extends Enum<E> & Word> E parse(Class<E> type, String typed) {
    List<String> choices = Stream.of(type.getEnumConstants()).map(each -> each.word()).toList();
    return find(type, typed.strip().toLowerCase(Locale.ROOT))
        .orElseThrow(() ->
            new BadInputException(
                "'" + typed + "' is not known. " + Spelling.hint(typed, choices)));
  }
}
