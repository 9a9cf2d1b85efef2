package io.rackmedic.agent.container;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Decoding;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the settings of Docker and containerd, and the CDI files. */
public final class ContainerSource implements Source<Containers> {
  public static final String DOCKER_SETTINGS = "/etc/docker/daemon.json";
  public static final Pattern NVIDIA_RUNTIME =
      Pattern.compile("(?m)^[ \\t]*\\[[^#\\n]{0,200}\\.runtimes\\.[\"']?nvidia[\\w-]*[\"']?]");
  public static final List<String> CDI_FOLDERS = List.of("/etc/cdi", "/var/run/cdi", "/run/cdi");
  private static final List<String> CONTAINERD_FOLDERS =
      List.of(
          "/etc/containerd",
          "/etc/containerd/conf.d",
          "/etc/containerd/config.d",
          "/var/lib/rancher/k3s/agent/etc/containerd",
          "/var/lib/rancher/rke2/agent/etc/containerd");

  private final HostFiles files;
  // A CDI file is long, and seldom changes.
  private Map<List<String>, CdiFile> parsed = Map.of();

  public ContainerSource(HostFiles files) {
    this.files = files;
  }

  @Override
  public String name() {
    return "containers";
  }

  @Override
  public Class<Containers> type() {
    return Containers.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public Containers read() {
    var problems = new ArrayList<String>();
    var engines = new ArrayList<Containers.Engine>();
    List<String> containerdFiles = filesIn(CONTAINERD_FOLDERS, ".toml");
    // A program alone may be an unused dependency of some other package.
    boolean containerd = !containerdFiles.isEmpty() || files.exists("/run/containerd");
    // The kubelet talks to containerd, and what Docker has beside it is no use to pods.
    boolean docker =
        (hasProgram("dockerd") || files.exists(DOCKER_SETTINGS))
            && !(containerd
                && files.exists("/var/lib/kubelet/pods")
                && !files.exists("/run/cri-dockerd.sock")
                && !files.exists("/run/dockershim.sock"));
    if (docker) {
      engines.add(Containers.Engine.DOCKER);
    }
    if (containerd) {
      engines.add(Containers.Engine.CONTAINERD);
    }
    boolean registered =
        (docker && dockerHasRuntime(problems))
            || containerdFiles.stream()
                .anyMatch(
                    file -> text(file, problems).filter(NVIDIA_RUNTIME.asPredicate()).isPresent());
    return new Containers(
        engines,
        registered,
        hasProgram("nvidia-container-runtime-hook"),
        cdiFiles(problems),
        problems);
  }

  private boolean dockerHasRuntime(List<String> problems) {
    try {
      String json = files.exists(DOCKER_SETTINGS) ? text(DOCKER_SETTINGS, problems).orElse("") : "";
      return !json.isBlank() && Json.read(json, JsonNode.class).path("runtimes").has("nvidia");
    } catch (MalformedException e) {
      problems.add(DOCKER_SETTINGS + " is not valid JSON");
      return false;
    }
  }

  /** Where two folders have a file of one name, the later wins, as it does for the engines. */
  private List<CdiFile> cdiFiles(List<String> problems) {
    var current = new HashMap<List<String>, CdiFile>();
    var byName = new TreeMap<String, CdiFile>();
    for (String path : filesIn(CDI_FOLDERS, ".yaml", ".json")) {
      text(path, problems)
          .filter(CdiFile::isForNvidia)
          .ifPresent(text -> {
            try {
              CdiFile file =
                  current.computeIfAbsent(
                      List.of(path, text),
                      key -> parsed.containsKey(key) ? parsed.get(key) : CdiFile.parse(path, text));
              byName.put(path.substring(path.lastIndexOf('/')), file);
            } catch (BadInputException e) {
              problems.add(String.valueOf(e.getMessage()));
            }
          });
    }
    parsed = current;
    return List.copyOf(byName.values());
  }

  private List<String> filesIn(List<String> folders, String... endings) {
    return folders.stream()
        .flatMap(folder ->
            files.optionalList(folder).stream()
                .filter(name -> Stream.of(endings).anyMatch(name::endsWith))
                .map(name -> folder + "/" + name))
        .toList();
  }

  private Optional<String> text(String path, List<String> problems) {
    try {
      return Optional.of(Decoding.withoutMarks(files.text(path)));
    } catch (IOException e) {
      problems.add(Texts.reason(e));
      return Optional.empty();
    }
  }

  private boolean hasProgram(String name) {
    return Stream.of("/usr/bin/", "/usr/sbin/", "/usr/local/bin/")
        .anyMatch(folder -> files.exists(folder + name));
  }
}
