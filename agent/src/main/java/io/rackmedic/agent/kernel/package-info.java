/** The kernel itself: this boot, its modules and its device nodes. */
@NullMarked
package io.rackmedic.agent.kernel;

import org.jspecify.annotations.NullMarked;
