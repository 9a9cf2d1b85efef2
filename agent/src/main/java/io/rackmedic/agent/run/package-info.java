/** The running agent: it joins sources, diagnosis, repairs and the link. */
@NullMarked
package io.rackmedic.agent.run;

import org.jspecify.annotations.NullMarked;
