package io.rackmedic.agent.log;

import io.rackmedic.core.text.Word;
import org.jspecify.annotations.Nullable;

/**
 * All the messages of one sort about one device: a storm is counted, not kept.
 *
 * @param rule a pattern's id, or the sort of Xid
 * @param lastAtMillis in the node's time since boot
 * @param tripped whether it has come as often as its rule asks
 * @param judgement the last that the node's readings showed of it; only in what the agent stores
 */
public record LogFact(
    String rule,
    String device,
    @Nullable Integer code,
    long count,
    long lastAtMillis,
    String message,
    boolean tripped,
    Mended mended,
    @Nullable Judgement judgement) {
  /** Whether a later message made it harmless. */
  public enum Mended implements Word {
    NO,
    /** The driver said that this device has recovered. */
    RECOVERED,
    /** The whole driver started again, as it also does after the reboot that a fault has forced. */
    RELOADED
  }

  LogFact judged(@Nullable Judgement latest) {
    return new LogFact(rule, device, code, count, lastAtMillis, message, tripped, mended, latest);
  }

  boolean isMended() {
    return mended != Mended.NO;
  }

  /** Some messages name only the driver. */
  boolean hasAddress() {
    return LoggedAddress.isOne(device);
  }
}
