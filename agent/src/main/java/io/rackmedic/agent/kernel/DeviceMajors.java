package io.rackmedic.agent.kernel;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The character section of {@code /proc/devices}. One name can have several majors. */
public record DeviceMajors(Map<String, List<Integer>> byName) {
  public static DeviceMajors read(HostFiles files) throws IOException {
    DeviceMajors majors = parse(files.text("/proc/devices"));
    if (majors.byName.isEmpty()) {
      throw new IOException("/proc/devices lists no character devices");
    }
    return majors;
  }

  static DeviceMajors parse(String text) {
    var byName = new HashMap<String, List<Integer>>();
    text.lines()
        .dropWhile(line -> !line.startsWith("Character devices:"))
        .takeWhile(line -> !line.startsWith("Block devices:"))
        .map(String::strip)
        .forEach(line -> {
          int blank = line.indexOf(' ');
          if (blank > 0) {
            Numbers.small(line.substring(0, blank), 4095)
                .ifPresent(major ->
                    byName
                        .computeIfAbsent(line.substring(blank).strip(), _ -> new ArrayList<>())
                        .add(major));
          }
        });
    return new DeviceMajors(Map.copyOf(byName));
  }

  /** The major of the first of these names that is registered. */
  public Optional<Integer> of(String... names) {
    return Stream.of(names)
        .flatMap(name -> byName.getOrDefault(name, List.of()).stream())
        .findFirst();
  }

  public boolean registers(String name, int major) {
    return byName.getOrDefault(name, List.of()).contains(major);
  }
}
