package io.rackmedic.agent.host;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Starts one of Rackmedic's own classes in a small process of its own. */
final class OwnJava {
  /** Options in these are meant for the parent, and could clash with the child's. */
  static final Set<String> OPTION_VARIABLES =
      Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private OwnJava() {}

  /** The first argument is the main class, which is given the host's root and then the rest. */
  static List<String> command(RootedPaths paths, List<String> arguments) {
    String jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(jar -> Path.of(jar).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator));
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                // The JVM's own warnings would go to standard output, among the answers.
                "-Xlog:disable",
                "-XX:+UseSerialGC",
                "-Xms4m",
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:ErrorFile=/dev/null",
                "-XX:-CreateCoredumpOnCrash",
                "-cp",
                jars,
                arguments.getFirst(),
                paths.root().toString()));
    command.addAll(arguments.subList(1, arguments.size()));
    return command;
  }
}
