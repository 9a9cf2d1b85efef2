/** Takes in what agents, the scheduler, tests and operators say about a node. */
@NullMarked
package io.rackmedic.collector.policy.input;

import org.jspecify.annotations.NullMarked;
