package io.rackmedic.cli.settings;

import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.profile.Wanted;
import io.rackmedic.core.text.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a profile. docs/profiles.md describes the format. */
public final class ProfileFile {
  // To YAML, "driver: >= 535" begins a folded block. To a person it is what it says.
  private static final Pattern UNQUOTED_SIGN =
      Pattern.compile(
          "(?m)(\\w: +)(>=? *\\w[\\w./ ]{0,40}?(?:, *[<>=]{1,2} *\\w[\\w./ ]{0,40}?){0,3})(?="
              + " *(?:$|[,}#]))");

  private ProfileFile() {}

  public static Profile read(Path file) {
    return parse(file.toString(), TextFiles.read(file, "the profile"));
  }

  static Profile parse(String name, String yaml) {
    Map<String, Value> sections =
        Value.ofDocument(
                name,
                UNQUOTED_SIGN
                    .matcher(
                        yaml.replaceAll("[\u2018\u2019]", "'").replaceAll("[\u201c\u201d]", "\""))
                    .replaceAll("$1\"$2\""))
            .mapping(List.of("gpu", "rdma", "modules"));
    var needs = new ArrayList<Function<NodeFacts, Requirement>>();
    sections.forEach((section, value) -> {
      switch (section) {
        case "gpu" ->
            value
                .mapping(List.of("count", "model", "arch", "memory", "driver", "cuda", "nvlink"))
                .forEach((key, line) -> gpuNeed(key, line).ifPresent(needs::add));
        case "rdma" -> needs.addAll(rdmaNeeds(value.mapping(List.of("activePorts", "rate"))));
        default -> value.list().forEach(module -> needs.add(module.as(Profile::module)));
      }
    });
    return new Profile(List.copyOf(needs));
  }

  /** A key with no value asks for nothing, and nor does {@code nvlink: false}. */
  private static Optional<Function<NodeFacts, Requirement>> gpuNeed(String key, Value line) {
    if (line.isNull() || (key.equals("nvlink") && !line.flag())) {
      return Optional.empty();
    }
    return Optional.of(
        switch (key) {
          case "count" -> Profile.gpuCount(line.as(Wanted::count));
          case "model" ->
              Profile.eachGpu(
                  "gpu.model",
                  line.as(Wanted::model),
                  (_, gpu) -> Optional.ofNullable(gpu.model()),
                  model -> model);
          case "arch" ->
              Profile.eachGpu(
                  "gpu.arch",
                  line.as(Wanted::arch),
                  (_, gpu) -> Optional.ofNullable(gpu.arch()),
                  arch -> arch);
          case "memory" ->
              Profile.eachGpu(
                  "gpu.memory",
                  line.as(Wanted::bytes),
                  (_, gpu) -> Optional.ofNullable(gpu.memoryBytes()),
                  bytes -> (bytes >> 20) + " MiB");
          case "driver" ->
              Profile.gpuSoftware(
                  "gpu.driver", line.as(Wanted::version), "nvidia-driver", "amdgpu-driver");
          case "cuda" -> Profile.gpuSoftware("gpu.cuda", line.as(Wanted::version), "cuda");
          default ->
              Profile.eachGpu(
                  "gpu.nvlink",
                  new Wanted<Integer>("true", links -> links > 0),
                  (node, gpu) -> Optional.ofNullable(node.nvlinks().get(gpu.pci())),
                  links -> Texts.count(links, "link") + " up");
        });
  }

  private static List<Function<NodeFacts, Requirement>> rdmaNeeds(Map<String, Value> keys) {
    Function<String, Optional<Value>> given =
        key -> Optional.ofNullable(keys.get(key)).filter(line -> !line.isNull());
    Optional<Wanted<Long>> count = given.apply("activePorts").map(line -> line.as(Wanted::count));
    return Stream.concat(
            count.map(Profile::activePorts).stream(),
            given
                .apply("rate")
                .map(line -> Profile.portRate(line.as(Wanted::gigabits), count.orElse(null)))
                .stream())
        .toList();
  }
}
