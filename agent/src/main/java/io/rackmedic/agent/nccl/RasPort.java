package io.rackmedic.agent.nccl;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Owner;
import io.rackmedic.agent.work.ProcessOwners;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * NCCL's status port, which it calls RAS. Anyone can listen there, and a job can name any port, so
 * the agent connects only to a socket that one of the job's own processes holds.
 */
public final class RasPort {
  private static final int USUAL_PORT = 28028;
  private static final int MAX_PROCESSES = 64;
  private static final int MAX_ANSWER_BYTES = 1 << 20;
  private static final Duration DEADLINE = Duration.ofSeconds(12);
  private static final String LISTENING = "0A";
  private static final Pattern CHOSEN_PORT =
      Pattern.compile("(?:^|\0)NCCL_RAS_ADDR=[^\0]*:(\\d{1,5})(?:\0|$)");

  private record Listener(boolean ipv6, int port) {}

  private RasPort() {}

  /** It blocks. */
  public static NcclStatus ask(Host host, String job) {
    try {
      Listener listener = find(host.files(), job);
      return RasAnswer.read(
          host.control()
              .askLoopback(
                  listener.ipv6(),
                  listener.port(),
                  "VERBOSE STATUS\n",
                  DEADLINE,
                  MAX_ANSWER_BYTES));
    } catch (IOException e) {
      return NcclStatus.unavailable(Texts.reason(e));
    }
  }

  private static Listener find(HostFiles files, String job) throws IOException {
    List<String> pids =
        DeviceUsers.of(files, DeviceUsers.GPUS.asMatchPredicate()).stream()
            .map(DeviceUsers.User::pid)
            .filter(
                pid -> ProcessOwners.of(files, pid).map(Owner::id).filter(job::equals).isPresent())
            .limit(MAX_PROCESSES)
            .toList();
    if (pids.isEmpty()) {
      throw new IOException("the job has no process on a GPU there");
    }
    Optional<String> ours = files.linkName("/proc/self/ns/net");
    List<String> reachable =
        pids.stream()
            .filter(pid -> files.linkName("/proc/" + pid + "/ns/net").equals(ours))
            .toList();
    if (reachable.isEmpty()) {
      throw new IOException("the job has a network of its own, as most pods do");
    }
    return reachable.stream()
        .flatMap(pid -> listeners(files, "/proc/" + pid))
        .findFirst()
        .orElseThrow(() ->
            new IOException(
                "none of the job's processes listens on it. That needs NCCL 2.24 or later"));
  }

  /**
   * proc_pid_net(5): the second column is the local address, the fourth the state, the tenth the
   * inode.
   */
  private static Stream<Listener> listeners(HostFiles files, String process) {
    int port =
        CHOSEN_PORT
            .matcher(files.optionalText(process + "/environ").orElse(""))
            .results()
            .map(found -> Integer.parseInt(found.group(1)))
            .findFirst()
            .orElse(USUAL_PORT);
    String ending = String.format(Locale.ROOT, ":%04X", port);
    Set<String> open =
        files.optionalList(process + "/fd").stream()
            .flatMap(descriptor -> files.linkName(process + "/fd/" + descriptor).stream())
            .collect(Collectors.toSet());
    return Stream.of(false, true)
        .filter(ipv6 ->
            files
                .optionalText(process + (ipv6 ? "/net/tcp6" : "/net/tcp"))
                .orElse("")
                .lines()
                .filter(line -> line.contains(ending))
                .map(Texts::words)
                .anyMatch(row ->
                    row.size() > 9
                        && row.get(1).endsWith(ending)
                        && isOnLoopback(row.get(1))
                        && row.get(3).equals(LISTENING)
                        && open.contains("socket:[" + row.get(9) + "]")))
        .map(ipv6 -> new Listener(ipv6, port));
  }

  /** 127.0.0.1, ::1 or every address, with the bytes of each word reversed. */
  private static boolean isOnLoopback(String address) {
    return address.matches("(0100007F|0{24}01000000|0+):.*");
  }
}
