/** What repairs and tests have in common. */
@NullMarked
package io.rackmedic.agent.work;

import org.jspecify.annotations.NullMarked;
