/**
 * Tells webhooks of what happens. The history is the queue, and each receiver has a place in it.
 */
@NullMarked
package io.rackmedic.collector.notice;

import org.jspecify.annotations.NullMarked;
