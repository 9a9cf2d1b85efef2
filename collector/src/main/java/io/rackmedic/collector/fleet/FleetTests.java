package io.rackmedic.collector.fleet;

import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.testing.IdleSchedule;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.text.Texts;
import java.util.Optional;
import java.util.function.Supplier;

/** Starts and cancels tests, and records that. All of it runs on the fleet's thread. */
public final class FleetTests {
  private final FleetEngine engine;
  private final Recorder recorder;
  private final Runnable beginInput;

  FleetTests(FleetEngine engine, Recorder recorder, Runnable beginInput) {
    this.engine = engine;
    this.recorder = recorder;
    this.beginInput = beginInput;
  }

  public TestRun start(TestRequest request, String author) {
    return recorded(
        new RecordedInput.TestStarted(request, author),
        () -> engine.tests().start(request, author));
  }

  public Optional<TestRun> find(String id, int skip) {
    return engine.tests().find(id, skip);
  }

  public Optional<TestRun> cancel(String id, String author) {
    return recorded(
        new RecordedInput.TestCancelled(Texts.clip(id, 100), author),
        () -> engine.tests().cancel(id, author));
  }

  void resume(AcceptanceReport stored) {
    var _ =
        recorded(
            new RecordedInput.AcceptanceResumed(stored),
            () -> {
              engine.tests().resume(stored);
              return stored;
            });
  }

  IdleSchedule.Runner forIdleNodes() {
    return new IdleSchedule.Runner() {
      @Override
      public String start(TestRequest request) {
        return recorded(
                new RecordedInput.IdleTestStarted(request),
                () -> engine.tests().startOnIdleNode(request))
            .id();
      }

      @Override
      public boolean isRunning(String id) {
        return engine.tests().isRunning(id);
      }

      @Override
      public void cancel(String id, String why) {
        var _ = FleetTests.this.cancel(id, "the idle tests, because " + why);
      }
    };
  }

  private <T> T recorded(RecordedInput input, Supplier<T> change) {
    beginInput.run();
    T answer = change.get();
    recorder.endOfCommand(input);
    return answer;
  }
}
