/**
 * The BMC's sensors and event log. Byte layouts and codes are those of the IPMI 2.0 specification.
 */
@NullMarked
package io.rackmedic.agent.bmc;

import org.jspecify.annotations.NullMarked;
