/** The burn: checked matrix products on one GPU, in a child process. */
@NullMarked
package io.rackmedic.agent.burn;

import org.jspecify.annotations.NullMarked;
