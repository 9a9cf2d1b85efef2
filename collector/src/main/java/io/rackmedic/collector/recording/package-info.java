/**
 * The format in which the fleet's inputs, decisions and snapshots are recorded. It is released: add
 * to these records, and rename nothing in them.
 */
@NullMarked
package io.rackmedic.collector.recording;

import org.jspecify.annotations.NullMarked;
