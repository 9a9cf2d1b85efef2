/** What a node has, what it has had, and what it reports about itself. */
@NullMarked
package io.rackmedic.core.node;

import org.jspecify.annotations.NullMarked;
