/** What the readings that need an outside program have in common. */
@NullMarked
package io.rackmedic.agent.tool;

import org.jspecify.annotations.NullMarked;
