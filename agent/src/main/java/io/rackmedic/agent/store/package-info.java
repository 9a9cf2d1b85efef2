/** What the agent keeps on disk. docs/formats.md describes the files. */
@NullMarked
package io.rackmedic.agent.store;

import org.jspecify.annotations.NullMarked;
