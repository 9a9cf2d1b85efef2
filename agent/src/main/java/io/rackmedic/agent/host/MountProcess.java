package io.rackmedic.agent.host;

import io.rackmedic.core.text.Texts;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The agent's end of a {@link MountServer}, which is started at the first question. */
final class MountProcess {
  /** The server itself gives up on a mount much sooner, so this is only for its own start. */
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  private final RootedPaths paths;
  private final PendingCalls<Request, List<FilesystemStatus>> exchanges =
      new PendingCalls<>(MountProcess::exchange);
  private @Nullable Process process;

  private record Request(Process server, List<FilesystemQuery> queries) {}

  MountProcess(RootedPaths paths) {
    this.paths = paths;
  }

  /** The answers, in the order of the questions. */
  synchronized List<FilesystemStatus> ask(List<FilesystemQuery> queries) {
    if (queries.isEmpty()) {
      return List.of();
    }
    try {
      if (process == null || !process.isAlive()) {
        process = start();
      }
      var request = new Request(process, queries);
      List<FilesystemStatus> answers =
          exchanges.ask(List.of(request), DEADLINE).getOrDefault(request, List.of());
      if (!answers.isEmpty()) {
        return answers;
      }
      process.toHandle().destroyForcibly();
      process = null;
      throw new IOException("the process that asks the mounts did not answer");
    } catch (IOException e) {
      return Collections.nCopies(queries.size(), new FilesystemStatus.NotAsked(Texts.reason(e)));
    }
  }

  /** Outside the agent's unit, or systemd would wait for a stuck one when it stops the agent. */
  private Process start() throws IOException {
    var command = new ArrayList<>(new Programs(paths).ownScope("Rackmedic mount check"));
    command.addAll(OwnJava.command(paths, List.of(MountServer.class.getName())));
    var builder =
        new ProcessBuilder(command)
            .directory(paths.root().toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeAll(OwnJava.OPTION_VARIABLES);
    return builder.start();
  }

  /** Empty if the server has ended. */
  private static List<FilesystemStatus> exchange(Request request) {
    try {
      var out = new DataOutputStream(request.server().getOutputStream());
      out.writeInt(request.queries().size());
      for (FilesystemQuery query : request.queries()) {
        out.writeUTF(query.point());
        out.writeUTF(query.device());
      }
      out.flush();
      var in = new DataInputStream(request.server().getInputStream());
      var answers = new ArrayList<FilesystemStatus>();
      while (answers.size() < request.queries().size()) {
        answers.add(FilesystemStatus.parse(in.readUTF()));
      }
      return answers;
    } catch (IOException e) {
      return List.of();
    }
  }
}
