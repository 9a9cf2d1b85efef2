package io.rackmedic.benchmarks.trace;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.report.Span;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.ClockRecord;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Repair;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The benchmark's collector never restarts, so nothing need be stored. */
final class DiscardingJournal implements Journal {
  @Override
  public long epoch() {
    return 1;
  }

  @Override
  public void requireLease() {}

  @Override
  public List<NodeState> nodes() {
    return List.of();
  }

  @Override
  public List<Repair> repairsSince(Instant moment) {
    return List.of();
  }

  @Override
  public List<Span> openSpans() {
    return List.of();
  }

  @Override
  public AutomationSwitch automation() {
    return AutomationSwitch.RUNNING;
  }

  @Override
  public Optional<ClockRecord> clock() {
    return Optional.empty();
  }

  @Override
  public void saveWithEachCommit(Supplier<ClockRecord> time) {}

  @Override
  public void commit(Batch batch) {}

  @Override
  public List<StoredToken> tokens() {
    return List.of();
  }

  @Override
  public void save(StoredToken token) {}

  @Override
  public void delete(StoredToken token) {}

  @Override
  public <D> List<D> openOperations(OperationTable.Kind<?, D> kind) {
    return List.of();
  }
}
