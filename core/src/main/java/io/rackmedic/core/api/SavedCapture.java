package io.rackmedic.core.api;

import java.time.Instant;

/**
 * The evidence that was saved before a reboot.
 *
 * @param zip the archive, in Base64
 */
public record SavedCapture(String node, Instant takenAt, String zip) {}
