/** Who may connect: the certificate authority, tokens and enrolment. */
@NullMarked
package io.rackmedic.collector.access;

import org.jspecify.annotations.NullMarked;
