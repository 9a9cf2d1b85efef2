package io.rackmedic.agent.capture;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.store.ToolReadings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of a capture that is not a file's contents.
 *
 * @param statuses what is at the paths that were looked at or listed, and not read
 * @param unreadable why some files could not be read
 * @param agentState the text of the agent's state file
 * @param hangs the calls that did not return, by source
 * @param tools what was read of the BMC and the cables
 */
record Manifest(
    int format,
    String version,
    Instant takenAt,
    boolean masked,
    boolean privileged,
    int files,
    DiagnosisRules rules,
    Map<String, FileStatus> statuses,
    Map<String, String> links,
    Map<String, String> unreadable,
    @Nullable NvmlSample nvml,
    @Nullable String agentState,
    Map<String, List<SourceState.Hung>> hangs,
    @Nullable ToolReadings tools) {
  static final int FORMAT = 1;
  static final String NAME = "manifest.json";
  static final String ROOT = "root";

  /**
   * Stands for {@code ..} in an entry's name, which would lead out of the folder it is unpacked in.
   */
  static final String PARENT = "/(parent)/";
}
