package io.rackmedic.core.node;

import java.time.Instant;

/** An operator's "hands off". */
public record Hold(String author, String reason, Instant until) {}
