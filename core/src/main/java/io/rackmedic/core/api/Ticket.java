package io.rackmedic.core.api;

import io.rackmedic.core.node.Part;
import java.time.Instant;
import java.util.List;

/**
 * A case with the vendor.
 *
 * @param parts those that it is for, as they were when it was recorded
 */
public record Ticket(String number, String author, Instant at, List<Part> parts) {}
