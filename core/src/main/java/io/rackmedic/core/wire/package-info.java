/** The messages between agent and collector. docs/formats.md describes them. */
@NullMarked
package io.rackmedic.core.wire;

import org.jspecify.annotations.NullMarked;
