package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.core.job.JobReport.Addresses;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.wire.AgentMessage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the agents on a job's nodes. It is for an event loop. */
record JobAgents(FleetView fleet) {
  /** Any node of a job can tell of all its ranks, but one of them may be what hangs. */
  private static final int ASKED_ABOUT_NCCL = 2;

  /** Empty if none of its agents is connected. */
  Future<Optional<LiveReport.Told>> nccl(JobRun run) {
    List<Future<LiveReport.Told>> answers =
        nodesOf(List.of(run))
            .filter(node -> node.channel() != null)
            .limit(ASKED_ABOUT_NCCL)
            .map(node ->
                ask(node, requireNonNullElse(run.number(), run.id()))
                    .map(answer ->
                        new LiveReport.Told(
                            node.view().name(),
                            answer
                                .map(AgentMessage.Answer::nccl)
                                .orElse(
                                    NcclStatus.unavailable(
                                        "its agent did not answer, and may be too old")))))
            .toList();
    return Future.all(answers)
        .map(_ ->
            answers.stream()
                .map(Future::result)
                .reduce((one, other) -> one.status().problem() == null ? one : other));
  }

  Future<List<Addresses>> addresses(List<JobRun> runs) {
    List<Future<Addresses>> answers =
        nodesOf(runs)
            .map(node -> ask(node, null).map(answer -> addressesOf(node, answer)))
            .toList();
    return Future.all(answers).map(_ -> answers.stream().map(Future::result).toList());
  }

  private static Addresses addressesOf(FleetView.Entry node, Optional<AgentMessage.Answer> answer) {
    var ports = new HashMap<String, String>();
    node.inventory()
        .ports()
        .forEach(port ->
            Optional.ofNullable(port.guid()).ifPresent(guid -> ports.put(guid, port.name())));
    Stream<String> ips =
        Stream.concat(
            Stream.ofNullable(node.channel()).map(AgentChannel::address),
            answer.stream().flatMap(it -> it.ips().stream()));
    return new Addresses(node.view().name(), ips.distinct().toList(), ports);
  }

  private Stream<FleetView.Entry> nodesOf(List<JobRun> runs) {
    return runs.stream()
        .flatMap(run -> run.nodeNames().stream())
        .distinct()
        .flatMap(name -> fleet.entry(name).stream());
  }

  private static Future<Optional<AgentMessage.Answer>> ask(
      FleetView.Entry node, @Nullable String job) {
    AgentChannel channel = node.channel();
    return channel == null
        ? Future.succeededFuture(Optional.empty())
        : Future.fromCompletionStage(channel.inquire(job), requireNonNull(Vertx.currentContext()));
  }
}
