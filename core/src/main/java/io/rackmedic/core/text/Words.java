package io.rackmedic.core.text;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each constant's word is made once, because the policy compares many at each step. */
final class Words {
  private static final Map<String, String> BY_NAME = new ConcurrentHashMap<>();

  private Words() {}

  static String of(String name) {
    return BY_NAME.computeIfAbsent(name, key -> key.toLowerCase(Locale.ROOT).replace('_', '-'));
  }
}
