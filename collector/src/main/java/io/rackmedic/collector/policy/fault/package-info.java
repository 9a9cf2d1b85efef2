/** Keeps a node's faults up to date, and finds the ladder that they call for. */
@NullMarked
package io.rackmedic.collector.policy.fault;

import org.jspecify.annotations.NullMarked;
