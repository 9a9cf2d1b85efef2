package io.rackmedic.agent.triage.job;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.job.LogVerdict;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One error in a job's log.
 *
 * @param role the pattern's, unless the rest of the log shows otherwise
 * @param file present if there are several
 */
record JobError(
    JobPattern pattern, Role role, @Nullable String file, long line, String text, Place place) {

  JobError as(Role other) {
    return new JobError(pattern, other, file, line, text, place);
  }

  JobError at(Place other) {
    return new JobError(pattern, role, file, line, text, other);
  }

  JobError in(String name) {
    return new JobError(pattern, role, name, line, text, place);
  }

  LogVerdict.Witness witness() {
    return new LogVerdict.Witness(
        line, text, place.host(), place.rank(), place.gpu(), place.port(), place.peer(), file);
  }

  Optional<Finding> finding() {
    return Optional.ofNullable(pattern.fault())
        .map(fault ->
            fault.finding(
                place.port(), null, "line " + line + ": " + text, pattern.next(), JobErrors.CHECK))
        .map(finding -> place.host() == null ? finding : finding.on(place.host()));
  }
}
