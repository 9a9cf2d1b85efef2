/** What is known of a job, and of why it died, hangs or is slow. */
@NullMarked
package io.rackmedic.core.job;

import org.jspecify.annotations.NullMarked;
