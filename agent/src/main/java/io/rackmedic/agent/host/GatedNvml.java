package io.rackmedic.agent.host;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * NVML that can be shut from another thread, and then stays shut whatever the poller is in the
 * middle of.
 */
public final class GatedNvml implements Nvml {
  private static final int TIMEOUT_SECONDS = 30;

  private final Nvml nvml;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile boolean shut;
  private volatile NvmlSample latest = NvmlSample.unavailable(NvmlCode.NO_LIBRARY);

  public GatedNvml(Nvml nvml) {
    this.nvml = nvml;
  }

  /** False if a call into the driver is stuck, and so keeps the library open. */
  public boolean shut() {
    shut = true;
    try {
      if (!lock.tryLock(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        return false;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    try {
      nvml.release();
      return true;
    } finally {
      lock.unlock();
    }
  }

  public void reopen() {
    shut = false;
  }

  public boolean isShut() {
    return shut;
  }

  /** Gives what the poller last read, and makes no call. */
  public Nvml lastSample() {
    return new Nvml() {
      @Override
      public NvmlSample sample(List<String> expected) {
        return latest;
      }

      @Override
      public void release() {}
    };
  }

  @Override
  public NvmlSample sample(List<String> expected) {
    lock.lock();
    try {
      latest = shut ? NvmlSample.unavailable(NvmlCode.NO_LIBRARY) : nvml.sample(expected);
      return latest;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void release() {
    lock.lock();
    try {
      nvml.release();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Optional<Call> callInProgress() {
    return nvml.callInProgress();
  }
}
