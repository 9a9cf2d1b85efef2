/** Upgrades many nodes, a few at a time. It only chooses them: each goes through a treatment. */
@NullMarked
package io.rackmedic.collector.rollout;

import org.jspecify.annotations.NullMarked;
