/** The database: one writer that commits in batches, and readers beside it. */
@NullMarked
package io.rackmedic.collector.store;

import org.jspecify.annotations.NullMarked;
