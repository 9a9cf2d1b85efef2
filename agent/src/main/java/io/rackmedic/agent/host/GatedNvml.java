package io.rackmedic.agent.host;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * NVML that can be shut from another thread, and then stays shut whatever the poller is in the
 * middle of.
 */
public final class GatedNvml implements Nvml {
  private static final int TRIES = 10;

  private final Nvml nvml;

  /** Samples share it. Whoever has it alone knows that none is about to open the library. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private volatile boolean shut;
  private volatile NvmlSample latest = NvmlSample.unavailable(NvmlCode.NO_LIBRARY);

  public GatedNvml(Nvml nvml) {
    this.nvml = nvml;
  }

  /** False if a call is so stuck in the driver that even a kill does not close the GPUs. */
  public boolean shut() {
    shut = true;
    try {
      for (int tries = 0; tries < TRIES && nvml.terminate(); tries++) {
        if (lock.writeLock().tryLock(1, TimeUnit.SECONDS)) {
          lock.writeLock().unlock();
          return nvml.terminate();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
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
    lock.readLock().lock();
    try {
      NvmlSample sample = shut ? NvmlSample.unavailable(NvmlCode.HUNG) : nvml.sample(expected);
      latest = sample.code() == NvmlCode.HUNG ? latest : sample;
      return sample;
    } finally {
      lock.readLock().unlock();
    }
  }

  @Override
  public boolean keepOpen() {
    return nvml.keepOpen();
  }

  @Override
  public void release() {
    nvml.release();
  }

  @Override
  public void forgetErrors() {
    nvml.forgetErrors();
  }

  @Override
  public boolean terminate() {
    return nvml.terminate();
  }

  @Override
  public Optional<Call> callInProgress() {
    return nvml.callInProgress();
  }
}
