/** What is wrong with a node, and what could not be seen. */
@NullMarked
package io.rackmedic.core.finding;

import org.jspecify.annotations.NullMarked;
