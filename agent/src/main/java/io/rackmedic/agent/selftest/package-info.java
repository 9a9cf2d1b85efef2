/** The GPU self-test, as it runs in its child process. */
@NullMarked
package io.rackmedic.agent.selftest;

import org.jspecify.annotations.NullMarked;
