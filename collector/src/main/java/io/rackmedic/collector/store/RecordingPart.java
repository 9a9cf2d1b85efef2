package io.rackmedic.collector.store;

import io.rackmedic.core.text.Word;
import java.time.Instant;

/**
 * One row of the recording. A segment is a snapshot and the entries that follow it.
 *
 * @param segment counts from 0 within an epoch
 * @param part counts from 0 within a segment's snapshot, and within its entries
 * @param parts how many a snapshot has in all; 0 for entries, which have no end
 * @param at when the snapshot was taken, or the time of the last entry
 */
@SuppressWarnings("ArrayRecordComponent") // It is written once, and never compared.
public record RecordingPart(
    Kind kind, int segment, int part, int parts, Instant at, byte[] content) {
  /** What a part holds. */
  public enum Kind implements Word {
    /** With an epoch's first segment, and with each that begins after they have changed. */
    SETTINGS,
    SNAPSHOT,
    ENTRIES
  }
}
