/** What a node should have, or what a workload needs. */
@NullMarked
package io.rackmedic.core.profile;

import org.jspecify.annotations.NullMarked;
