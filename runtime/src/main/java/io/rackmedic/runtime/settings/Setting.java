package io.rackmedic.runtime.settings;

import java.util.Locale;
import java.util.function.Function;

/**
 * One setting.
 *
 * @param key its path in the file, as in {@code repairs.maxFailures}
 */
public record Setting<T>(String key, Function<Value, T> parser) {
  /** As in {@code RACKMEDIC_REPAIRS_MAX_FAILURES}. */
  public String variable() {
    return "RACKMEDIC_" + separated("_").toUpperCase(Locale.ROOT);
  }

  /** As in {@code --agent-listen}. Only some settings have their flag. */
  public String flag() {
    return "--" + separated("-").toLowerCase(Locale.ROOT);
  }

  private String separated(String separator) {
    return key.replaceAll("\\.|(?=[A-Z])", separator);
  }
}
