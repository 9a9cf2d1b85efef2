/** Simulated nodes under the real agent logic: for the demo, tests and benchmarks. */
@NullMarked
package io.rackmedic.simulator;

import org.jspecify.annotations.NullMarked;
