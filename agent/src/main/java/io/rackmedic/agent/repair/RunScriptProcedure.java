package io.rackmedic.agent.repair;

import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Runs one of the site's scripts for a rollout, with the GPUs free for a driver's upgrade. */
record RunScriptProcedure(Action.RunScript script, RepairContext context) implements Procedure {

  @Override
  public Optional<String> whyNotApplicable() {
    return context.files().exists(script.path())
        ? context.whyNotRun(script.path())
        : Optional.of("the node has no " + script.path());
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    if (new GpuMonitors(context, DeviceUsers.GPUS.asMatchPredicate()).stop(transcript)) {
      transcript.add(
          context
              .host()
              .control()
              .run(script.path(), List.of(), Duration.ofSeconds(script.seconds())));
    }
  }
}
