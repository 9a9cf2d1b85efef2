package io.rackmedic.collector.api;

import static io.rackmedic.collector.api.Authorizer.secret;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.access.JobKeys;
import io.rackmedic.collector.job.JobReports;
import io.rackmedic.core.job.JobReport;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A job's report, which its owner can also open with a key. */
public record JobRoutes(JobReports reports, JobKeys keys) {
  private static final Duration LONGEST_WATCH = Duration.ofMinutes(2);
  private static final Duration KEY_LASTS = Duration.ofDays(30);

  /** Call it before the routes that let only tokens in. */
  void mount(Router root, Authorizer gate) {
    root.get("/api/v1/job").handler(request -> admit(request, gate)).handler(this::report);
    root.get("/api/v1/job/link").handler(gate::admit).handler(this::link);
  }

  private void admit(RoutingContext request, Authorizer gate) {
    if (!JobKeys.isOne(secret(request))) {
      gate.admit(request);
    } else if (keys.opens(secret(request), id(request))) {
      request.next();
    } else {
      Replies.error(request, 403, "This address has expired, or is for another job.");
    }
  }

  private static String id(RoutingContext request) {
    String id = requireNonNullElse(request.queryParams().get("id"), "").strip();
    if (id.isEmpty() || id.length() > 320) {
      throw new BadInputException("Give a Slurm job's id, or a pod as NAMESPACE/NAME.");
    }
    // As sacct and srun name a step.
    return id.replaceFirst("^([\\d_+]+)\\.\\w+$", "$1");
  }

  private void report(RoutingContext request) {
    String id = id(request);
    Duration watch = Durations.parse(requireNonNullElse(request.queryParams().get("watch"), "0s"));
    if (watch.compareTo(LONGEST_WATCH) > 0) {
      throw new BadInputException(
          "A job is watched for at most " + Durations.format(LONGEST_WATCH) + ".");
    }
    boolean withAddresses =
        "true".equals(request.queryParams().get("addresses")) && !JobKeys.isOne(secret(request));
    Replies.found(request, reports.of(id, watch, withAddresses), noSuch(id));
  }

  private static String noSuch(String id) {
    return "No job '"
        + Texts.clip(id, 100)
        + "' is on record. It has not started, ran on no node with an agent,"
        + " ended before the collector could see it, or never existed.";
  }

  private void link(RoutingContext request) {
    String id = id(request);
    Instant until = keys.clock().now().plus(KEY_LASTS).truncatedTo(ChronoUnit.SECONDS);
    String key = JobKeys.create(Authorizer.caller(request), id, until);
    var link =
        new JobReport.Link("/#/job?id=" + URLEncoder.encode(id, UTF_8) + "&key=" + key, until);
    Replies.found(
        request,
        reports.of(id, Duration.ZERO, false),
        _ -> Replies.json(request, link),
        noSuch(id));
  }
}
