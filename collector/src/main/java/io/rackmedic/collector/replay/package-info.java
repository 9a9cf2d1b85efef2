/** Runs a recording again under other settings, and tells where the decisions differ. */
@NullMarked
package io.rackmedic.collector.replay;

import org.jspecify.annotations.NullMarked;
