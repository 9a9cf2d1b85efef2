package io.rackmedic.app;

import io.rackmedic.app.simulation.FakeScheduler;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.Job;
import java.nio.file.Path;
import java.util.stream.Stream;

class FakeSchedulerTest extends SchedulerContract<SchedulerEnvironment> {
  @Override
  SchedulerEnvironment open(Path folder) {
    var fake = new FakeScheduler();
    Stream.of("gpu001", "gpu002", "gpu003")
        .forEach(node -> fake.nodes.put(node, new FakeScheduler.Entry()));
    return new SchedulerEnvironment() {
      @Override
      public Scheduler scheduler() {
        return fake;
      }

      @Override
      public String startJob(String node) {
        fake.nodes.get(node).jobs.add(new Job(node, "user", null));
        return node;
      }

      @Override
      public void endJob(String id) {
        fake.nodes.get(id).jobs.clear();
      }

      @Override
      public void drain(String node) {
        fake.nodes.get(node).reason = "bad fan";
      }

      @Override
      public void resume(String node) {
        fake.nodes.get(node).reason = null;
      }

      @Override
      public void powerOff(String node) {
        fake.nodes.get(node).responds = false;
      }

      @Override
      public void powerOn(String node) {
        fake.nodes.get(node).responds = true;
      }

      @Override
      public boolean takesJobs(String node) {
        return fake.nodes.get(node).reason == null;
      }
    };
  }
}
