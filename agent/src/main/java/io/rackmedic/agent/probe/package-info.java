/** Runs the tests of GPUs and links and the site's probes, and reads their output. */
@NullMarked
package io.rackmedic.agent.probe;

import org.jspecify.annotations.NullMarked;
